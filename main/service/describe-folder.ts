import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { Copy } from '../../app/api.ts';
import { readProject } from '../engine/project.ts';
import { isLocked } from '../engine/store/lock.ts';
import type { Store } from '../engine/store/store.ts';
import { readStore } from './project-access.ts';
import { firstAddress } from './setup.ts';

/** The icon travels with every report on a running copy. */
const LARGEST_ICON_BYTES = 64 * 1024;

export type FolderFacts = Pick<
  Copy,
  | 'id'
  | 'name'
  | 'url'
  | 'title'
  | 'icon'
  | 'counts'
  | 'outcome'
  | 'canUndo'
  | 'canRedo'
  | 'checkedAt'
  | 'isUpdating'
  | 'unseen'
> & {
  isInterrupted: boolean;
  isLocked: boolean;
};

function iconOf(store: Store, dir: string): string | null {
  const row = store.addresses.byId(store.meta.get('entry')?.icon);
  const { path, type } = row ? store.addresses.destination(row) : {};
  if (!path || !/^image\/[\w.+-]+$/.test(type ?? '')) return null;
  try {
    const file = realpathSync(join(dir, path));
    const stats = statSync(file);
    const isUsable = file.startsWith(realpathSync(dir) + sep) && stats.isFile() && stats.size <= LARGEST_ICON_BYTES;
    return isUsable ? `data:${type};base64,${readFileSync(file, 'base64')}` : null;
  } catch {
    return null;
  }
}

export function describeFolder(dir: string, lookedAt = 0): Promise<FolderFacts> {
  const { id, name, settings, createdAt } = readProject(dir);
  return readStore(dir, (store) => {
    const outcome = store.meta.get('outcome') ?? null;
    const wasKilled = store.meta.get('running') === true;
    return {
      id,
      name,
      url: store.addresses.roots()?.[0] ?? firstAddress(settings),
      title: store.meta.get('entry')?.title ?? null,
      icon: iconOf(store, dir),
      counts: store.ledger.counts(),
      outcome: wasKilled ? null : outcome,
      canUndo: store.history.undoable() !== undefined,
      canRedo: store.history.redoable() !== undefined,
      checkedAt: store.history.lastVisitAt() ?? Date.parse(createdAt),
      isUpdating: store.history.isUpdating && !store.meta.get('import')?.open,
      unseen: store.history.pagesChangedSince(lookedAt),
      isInterrupted: wasKilled || !outcome || outcome.ending === 'stopped',
      isLocked: isLocked(dir),
    };
  });
}
