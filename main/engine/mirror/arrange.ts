import type { AddressRow } from '../store/rows.ts';
import { blockersOf, claimPath, findTwin, wantedPath } from './claims.ts';
import { caseless } from './names.ts';
import { heldPath, type Mirror } from './staging.ts';
import { leaving, putAt, setAside } from './versions.ts';

/** Orders rivals for a name whatever order they arrived in: folders first, then the plainest spelling. */
function standing(row: AddressRow): string {
  const wanted = wantedPath(row);
  const { pathname } = new URL(row.key);
  const isPlain = encodeURI(wanted).endsWith(pathname.endsWith('/') ? `${pathname}index.html` : pathname);
  return `${9999 - wanted.split('/').length} ${isPlain ? 0 : 1} ${row.key}`;
}

function nameHeldFiles(mirror: Mirror): void {
  const { store, staging } = mirror;
  staging.commit();
  const nameless: [standing: string, id: number][] = [];
  for (const row of store.files.displaced()) if (row.path === null) nameless.push([standing(row), row.id]);
  for (const [, id] of nameless.sort(([a], [b]) => (a < b ? -1 : 1))) {
    const row = store.addresses.byId(id) as AddressRow;
    const claim = claimPath(mirror, row);
    store.files.markNamed(row, claim);
    staging.put(heldPath(id), claim.path);
    store.documents.markStale(id);
  }
  staging.commit();
}

function settleRivalries(mirror: Mirror): void {
  const { store } = mirror;
  // Once a copy has been updated, its names are in use, and a newcomer does not take one.
  const namesAreFixed = store.history.wasUpdated;
  for (const { id } of store.files.displaced()) {
    const row = store.addresses.byId(id) as AddressRow;
    if (row.caselessPath === caseless(wantedPath(row))) continue;
    const rivals = blockersOf(mirror, id, wantedPath(row));
    if (rivals.some((rival) => namesAreFixed || standing(rival) < standing(row))) continue;
    if (rivals.length === 0 && mirror.staging.isOccupied(wantedPath(row))) continue;
    for (const mover of [row, ...rivals]) setAside(mirror, mover);
  }
}

/** A folder that addresses spell in two ways takes the spelling of its best-placed file. */
function settleSpellings(mirror: Mirror): void {
  const { store } = mirror;
  if (store.history.wasUpdated) return;
  const folders = new Set<string>();
  const foldersOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  for (const row of store.files.displaced()) {
    const wanted = foldersOf(wantedPath(row));
    for (const [at, folder] of foldersOf(row.path ?? '').entries()) {
      if (folder !== wanted[at] && caseless(folder) === caseless(wanted[at] ?? '')) folders.add(caseless(folder));
    }
  }
  for (const folder of folders) {
    const files = store.files.allIn(folder);
    const [best] = files.map((row) => ({ row, place: standing(row) })).sort((a, b) => (a.place < b.place ? -1 : 1));
    const nameIn = (path: string): string | undefined => path.split('/')[folder.split('/').length - 1];
    if (best && nameIn(best.row.path) !== nameIn(wantedPath(best.row))) for (const row of files) setAside(mirror, row);
  }
}

function joinTwins(mirror: Mirror): void {
  const { store } = mirror;
  for (const row of store.files.displaced()) {
    const holder = row.queued === 0 && findTwin(store, row, store.captures.bodyShownAt(row.id));
    if (!holder || (store.captures.wasRendered(row.id) && row.checksum !== holder.checksum)) continue;
    if (row.reason === 'edited') continue;
    putAt(mirror, [leaving(row, { wasState: 'twin', wasRedirectTo: holder.id })]);
    store.history.list(row, null);
  }
}

/** Gives every saved file the name it would have had in any other order of arrival. */
export function arrangeFiles(mirror: Mirror): void {
  nameHeldFiles(mirror);
  settleRivalries(mirror);
  nameHeldFiles(mirror);
  settleSpellings(mirror);
  nameHeldFiles(mirror);
  joinTwins(mirror);
  mirror.staging.commit();
}
