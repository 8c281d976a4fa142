import { type AddressRow, answeredAt, type FileName } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { caseless, fallbackPath, parentOf, pathFor } from './names.ts';
import type { Mirror } from './staging.ts';

type Named = Pick<AddressRow, 'id' | 'key' | 'type' | 'fileName'>;

export const wantedPath = (row: Named): string => pathFor(row.key, row.type ?? '', row.fileName ?? undefined);

/** Some of the other files that keep `id` from this path: one of that name, one named like a folder on it, or one below it. */
export function blockersOf({ store, staging }: Mirror, id: number, path: string): AddressRow[] {
  const name = caseless(path);
  const ids = store.files.idsAtOrBelow(name);
  const folder = parentOf(name);
  // A folder that holds a file is itself no file, and lies below none.
  for (let above = folder; above && !staging.spellingOf(folder); above = parentOf(above)) {
    ids.unshift(...store.files.idsAt(above));
  }
  return ids.filter((other) => other !== id).map((other) => store.addresses.byId(other) as AddressRow);
}

/** `/Dir/x` and `/dir/y` share one folder, as they would be made to on a disk that ignores case. */
function inFoldersAsSpelled({ store, staging }: Mirror, path: string): string {
  const folder = parentOf(path);
  let spelled = staging.spellingOf(caseless(folder));
  for (let above = folder; above && spelled === undefined; above = parentOf(above)) {
    const neighbour = store.files.anyIn(caseless(above));
    if (neighbour) spelled = neighbour.path.split('/', above.split('/').length).join('/') + folder.slice(above.length);
  }
  return (spelled ?? folder) + path.slice(folder.length);
}

/** Finds a path that is free, also of the user's own files, on a disk that ignores case and Unicode form. The caller stores it at once. */
export function claimPath(mirror: Mirror, row: AddressRow): FileName & { path: string } {
  const wanted = wantedPath(row);
  for (let path = inFoldersAsSpelled(mirror, wanted), round = 0; ; round++) {
    const [blocker] = blockersOf(mirror, row.id, path);
    const caselessPath = caseless(path);
    const isFree = !blocker && (caselessPath === row.caselessPath || !mirror.staging.isOccupied(path));
    if (isFree) return { path, caselessPath, displaced: path === wanted ? 0 : 1 };
    const steps = (blocker?.path ?? path).split('/').length;
    const blockedFolder = steps < path.split('/').length ? path.split('/', steps).join('/') : undefined;
    path = fallbackPath(path, `${row.key}${'#'.repeat(round)}` as typeof row.key, blockedFolder);
  }
}

/** `folder/` and `folder/index.html` are usually one page, and then one file. */
export function findTwin(store: Store, row: AddressRow, body: number | undefined): AddressRow | undefined {
  // Spares most pages the search.
  if (/\/(?!index)[\w-]+\.html$/.test(row.key) && !row.key.includes('?')) return undefined;
  const folderOf = (of: AddressRow): string => new URL('.', answeredAt(of)).pathname;
  const holder = store.files.at(caseless(wantedPath(row)));
  if (!holder || holder.id === row.id || holder.displaced || holder.gone) return undefined;
  if (store.captures.latest(holder.id)?.body !== body) return undefined;
  if (holder.path !== wantedPath(row) || folderOf(holder) !== folderOf(row)) return undefined;
  return holder.key.endsWith('/') === row.key.endsWith('/') ? undefined : holder;
}
