import { Refusal } from '../../../app/errors.ts';
import { discardFile, whereIs } from '../mirror/retire.ts';
import { heldPath, type Mirror, undoPath } from '../mirror/staging.ts';
import { NO_FILE } from '../store/files.ts';
import type { AddressRow, ChangeRow } from '../store/rows.ts';

const RESTORED: (keyof AddressRow)[] = [
  'state',
  'reason',
  'detail',
  'status',
  'declared',
  'type',
  'firstBytes',
  'fileName',
  'content',
  'title',
  'fetchedAt',
  'askedUrl',
  'redirectTo',
  'gone',
];

/** Gives a row what it had before the update. Its key and its name follow today's rules, so they are left alone. */
export function restoreRow(copy: Mirror, { id, before }: ChangeRow): void {
  const { store, staging } = copy;
  const row = store.addresses.byId(id);
  if (!row) return;
  const old: AddressRow = JSON.parse(before);
  const { state, gone, redirectTo } = old;
  const facts: Partial<AddressRow> = { ...Object.fromEntries(RESTORED.map((name) => [name, old[name]])), queued: 0 };

  if (store.changes.hasPrevious(id)) {
    if (row.state === 'saved') staging.takeOut(whereIs(row));
    staging.put(undoPath(id), heldPath(id));
    store.changes.restorePrevious(id);
    const file = { bytes: old.bytes, checksum: old.checksum, renamed: old.renamed };
    store.changes.restoreRow(row, { ...NO_FILE, ...facts, ...file, displaced: row.folded ? 0 : 1 });
    return;
  }
  if (row.state === 'saved' && state === 'saved') {
    store.changes.restoreRow(row, { gone, redirectTo, queued: 0 });
    return;
  }
  if (state === 'saved') return;
  // Whether it was due before the update, or only through a link that the update brought, is for the rules to say.
  const unjudged = state === 'waiting' ? ({ state: 'skipped', reason: 'out-of-scope', use: 'page' } as const) : {};
  if (row.state === 'saved') discardFile(copy, row);
  store.changes.restoreRow(row, { ...NO_FILE, ...facts, ...unjudged });
}

/** Restores the copy as it was before the last update, in one commit. Applying the rules then names and links it. */
export function undoUpdate(copy: Mirror): void {
  const { store, staging } = copy;
  const update = store.meta.get('update');
  if (!update) throw new Refusal('nothing-to-do', 'There is no update to undo.');
  for (const change of store.changes.all()) if (change.id <= update.lastId) restoreRow(copy, change);
  for (let id = store.addresses.lastId(); id > update.lastId; id--) {
    const row = store.addresses.byId(id);
    if (row?.state === 'saved') staging.takeOut(whereIs(row));
  }
  store.changes.clear(update.lastId);
  store.sitemaps.markAllRead();
  store.queue.removeRechecks();
  store.meta.set('update', undefined);
  store.meta.set('applied', undefined);
  staging.commit();
}
