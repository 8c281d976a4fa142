import { readProject, writeProject } from '../engine/project.ts';
import { explainFault } from '../engine/store/faults.ts';
import { lockProject } from '../engine/store/lock.ts';
import { Store } from '../engine/store/store.ts';

/** Opens a project's store for one question. This is safe beside a running copy. */
export async function readStore<T>(dir: string, ask: (store: Store) => T | Promise<T>): Promise<T> {
  readProject(dir);
  using store = Store.read(dir);
  try {
    return await ask(store);
  } catch (error) {
    throw explainFault(error, dir);
  }
}

export function whileLocked<T>(dir: string, work: () => T): T {
  const unlock = lockProject(dir);
  try {
    return work();
  } finally {
    unlock();
  }
}

export const refuseIfBusy = (dir: string): void => lockProject(dir)();

export const renameProject = (dir: string, name: string): void =>
  whileLocked(dir, () => writeProject(dir, { ...readProject(dir), name }));
