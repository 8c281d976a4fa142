// The operations that read a copy's runs and versions. A run is given as its number or as a date.
import { readStore } from '../project-access.ts';

const versioning = () => import('../../engine/ledger/versions.ts');

export const runs = (dir: string) => readStore(dir, (store) => store.history.summaries());

export async function runAt(dir: string, typed: string): Promise<number> {
  const { runAt } = await versioning();
  return readStore(dir, (store) => runAt(store, typed));
}

export async function versions(dir: string, id: number) {
  const { versionsOf } = await versioning();
  return readStore(dir, (store) => versionsOf(store, id));
}

/** What would go if everything from before this run or date were forgotten. */
export async function forgettable(dir: string, before: string) {
  const { runAt } = await versioning();
  return readStore(dir, (store) => store.history.forgettable(runAt(store, before, true)));
}

export async function differences(dir: string, from: number, to?: number) {
  const { differences } = await versioning();
  return readStore(dir, (store) => differences(store, from, to));
}

/** Without `runs`, what the last update changed in a page or holds back. */
export async function diff(dir: string, id: number, runs?: [from: number, to?: number]) {
  const [{ pageDiff }, { versionAt }] = await Promise.all([import('../../engine/ledger/diff.ts'), versioning()]);
  return readStore(dir, (store) =>
    pageDiff(store, id, runs && [runs[0], runs[1]].map((run) => versionAt(store, id, run))),
  );
}

/** Those of these files that have to be fetched again to be taken, since the user edited the only copy. */
export async function editedWithoutOriginal(dir: string, ids: number[]): Promise<number[]> {
  const { hasLostOriginal } = await import('../../engine/mirror/versions.ts');
  return readStore(dir, (store) => ids.filter((id) => hasLostOriginal(dir, store, id)));
}

export async function versionPair(dir: string, id: number) {
  const { versionPair } = await import('../../engine/ledger/diff.ts');
  return readStore(dir, (store) => versionPair(dir, store, id));
}
