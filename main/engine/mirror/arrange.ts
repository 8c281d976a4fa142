import { type AddressChange, changeAddress, markForRewriting } from '../store/addresses.ts';
import { forgetResponse, wasRendered } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Workspace } from '../workspace.ts';
import { blockersOf, claimPath, findTwin, wantedPath } from './claims.ts';
import { heldPath } from './staging.ts';

const DISPLACED = "SELECT * FROM addresses INDEXED BY displacements WHERE displaced = 1 AND state = 'saved'";

/** What a row says once it no longer has a file. */
export const NO_FILE = {
  path: null,
  foldedPath: null,
  displaced: 0,
  bytes: 0,
  checksum: null,
  renamed: 0,
  gone: 0,
} as const;

/** Where a saved row's file is now. */
export const whereIs = (row: AddressRow): string => row.path ?? heldPath(row.id);

/** Takes a file out of the copy without losing it. A leader gets a name again from `nameHeldFiles`. */
export function holdBack({ store, staging }: Workspace, row: AddressRow): void {
  if (row.path !== null) staging.takeOut(row.path, heldPath(row.id));
  changeAddress(store, row, { path: null, foldedPath: null, displaced: row.folded ? 0 : 1 });
}

/** Deletes a saved row's file and its original. */
export function discardFile({ store, staging }: Workspace, row: AddressRow, change: AddressChange): void {
  staging.takeOut(whereIs(row));
  forgetResponse(store, row.id);
  changeAddress(store, row, { ...NO_FILE, ...change });
}

/** Orders rivals for a name whatever order they arrived in: folders first, then the plainest spelling. */
function standing(row: AddressRow): string {
  const wanted = wantedPath(row);
  const { pathname } = new URL(row.key);
  const isPlain = encodeURI(wanted).endsWith(pathname.endsWith('/') ? `${pathname}index.html` : pathname);
  return `${9999 - wanted.split('/').length} ${isPlain ? 0 : 1} ${row.key}`;
}

function nameHeldFiles(workspace: Workspace): void {
  const { store, staging } = workspace;
  staging.commit();
  const nameless: [standing: string, id: number][] = [];
  for (const row of store.walk<AddressRow>(`${DISPLACED} AND path IS NULL`)) nameless.push([standing(row), row.id]);
  for (const [, id] of nameless.sort(([a], [b]) => (a < b ? -1 : 1))) {
    const row = store.address(id) as AddressRow;
    const claim = claimPath(workspace, row);
    changeAddress(store, row, claim);
    staging.put(heldPath(id), claim.path);
    markForRewriting(store, id);
  }
  staging.commit();
}

function settleRivalries(workspace: Workspace): void {
  const { store } = workspace;
  // Once a copy has been updated, its names are in use, and a newcomer does not take one.
  const namesAreFixed = store.meta('update') !== undefined;
  for (const { id } of store.walk<AddressRow>(DISPLACED)) {
    const row = store.address(id) as AddressRow;
    const rivals = blockersOf(workspace, id, wantedPath(row));
    if (rivals.some((rival) => namesAreFixed || standing(rival) < standing(row))) continue;
    if (rivals.length === 0 && workspace.staging.isOccupied(wantedPath(row))) continue;
    for (const mover of [row, ...rivals]) holdBack(workspace, mover);
  }
}

function joinTwins(workspace: Workspace): void {
  const { store } = workspace;
  for (const row of store.walk<AddressRow>(`${DISPLACED} AND queued = 0`)) {
    const holder = findTwin(store, row);
    if (!holder || (wasRendered(store, row.id) && row.checksum !== holder.checksum)) continue;
    // Undoing the update would need this file back.
    if (store.value("SELECT 1 FROM changes WHERE id = ? AND kind IS NOT 'new'", row.id)) continue;
    discardFile(workspace, row, { state: 'twin', redirectTo: holder.id });
    store.run('UPDATE changes SET kind = NULL WHERE id = ?', row.id);
  }
}

/** Gives every saved file the name it would have had in any other order of arrival. */
export function arrangeFiles(workspace: Workspace): void {
  nameHeldFiles(workspace);
  settleRivalries(workspace);
  nameHeldFiles(workspace);
  joinTwins(workspace);
  workspace.staging.commit();
}
