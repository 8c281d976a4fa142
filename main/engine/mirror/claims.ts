import { type AddressChange, answeredAt } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import type { Workspace } from '../workspace.ts';
import { fallbackPath, foldPath, parentOf, pathFor } from './names.ts';

type Named = Pick<AddressRow, 'id' | 'key' | 'type' | 'fileName'>;
export type Claim = Required<Pick<AddressChange, 'foldedPath' | 'displaced'>> & { path: string };

const NAMED = 'SELECT id FROM addresses WHERE foldedPath = ?';
const NAMED_OR_BELOW = `${NAMED} UNION ALL SELECT id FROM addresses WHERE foldedPath > ? AND foldedPath < ? LIMIT 9`;

export const wantedPath = (row: Named): string => pathFor(row.key, row.type ?? '', row.fileName ?? undefined);

/** Some of the other files that keep `id` from this path: one of that name, one named like a folder on it, or one below it. */
export function blockersOf({ store, staging }: Workspace, id: number, path: string): AddressRow[] {
  const folded = foldPath(path);
  const ids = store.column<number>(NAMED_OR_BELOW, folded, `${folded}/`, `${folded}0`);
  const folder = parentOf(folded);
  // A folder that holds a file is itself no file, and lies below none.
  for (let above = folder; above && !staging.hasFolder(folder); above = parentOf(above)) {
    ids.unshift(...store.column<number>(NAMED, above));
  }
  return ids.filter((other) => other !== id).map((other) => store.address(other) as AddressRow);
}

/** Finds a path that is free, also of the user's own files, on a disk that ignores case and Unicode form. The caller stores it at once. */
export function claimPath(workspace: Workspace, row: AddressRow): Claim {
  const wanted = wantedPath(row);
  for (let path = wanted, round = 0; ; round++) {
    const [blocker] = blockersOf(workspace, row.id, path);
    const foldedPath = foldPath(path);
    const isFree = !blocker && (foldedPath === row.foldedPath || !workspace.staging.isOccupied(path));
    if (isFree) return { path, foldedPath, displaced: path === wanted ? 0 : 1 };
    const steps = (blocker?.path ?? path).split('/').length;
    const blockedFolder = steps < path.split('/').length ? path.split('/', steps).join('/') : undefined;
    path = fallbackPath(path, `${row.key}${'#'.repeat(round)}` as typeof row.key, blockedFolder);
  }
}

/** `folder/` and `folder/index.html` are usually one page, and then one file. */
export function findTwin(store: Store, row: AddressRow): AddressRow | undefined {
  // Spares most pages the search.
  if (/\/(?!index)[\w-]+\.html$/.test(row.key) && !row.key.includes('?')) return undefined;
  const folderOf = (of: AddressRow): string => new URL('.', answeredAt(of)).pathname;
  const id = store.value<number>(
    'SELECT id FROM addresses WHERE foldedPath = ? AND content = ? AND id <> ? AND NOT displaced AND NOT gone',
    foldPath(wantedPath(row)),
    row.content,
    row.id,
  );
  const holder = id === undefined ? undefined : store.address(id);
  if (!holder || holder.path !== wantedPath(row) || folderOf(holder) !== folderOf(row)) return undefined;
  return holder.key.endsWith('/') === row.key.endsWith('/') ? undefined : holder;
}
