import { Refusal } from '../../../app/errors.ts';
import { discardFile, NO_FILE, whereIs } from '../mirror/arrange.ts';
import { heldPath, undoPath } from '../mirror/staging.ts';
import { changeAddress } from '../store/addresses.ts';
import { forgetResponse } from '../store/originals.ts';
import type { AddressRow, ChangeRow } from '../store/rows.ts';
import type { Workspace } from '../workspace.ts';
import { hasPrevious } from './changes.ts';

const RESTORED: (keyof AddressRow)[] = [
  'state',
  'reason',
  'detail',
  'status',
  'declared',
  'type',
  'head',
  'fileName',
  'content',
  'title',
  'fetchedAt',
  'askedUrl',
  'redirectTo',
  'gone',
];

/** Gives a row what it had before the update. Its key and its name follow today's rules, so they are left alone. */
export function restoreRow(workspace: Workspace, { id, before }: ChangeRow): void {
  const { store, staging } = workspace;
  const row = store.address(id);
  if (!row) return;
  const old: AddressRow = JSON.parse(before);
  const { state, gone, redirectTo } = old;
  const facts: Partial<AddressRow> = { ...Object.fromEntries(RESTORED.map((name) => [name, old[name]])), queued: 0 };

  if (hasPrevious(store, id)) {
    if (row.state === 'saved') staging.takeOut(whereIs(row));
    staging.put(undoPath(id), heldPath(id));
    forgetResponse(store, id);
    store.run('INSERT INTO responses SELECT * FROM previous_responses WHERE id = ?', id);
    store.run("INSERT INTO documents SELECT id, NULL, x'' FROM previous_responses WHERE id = ? AND body NOT NULL", id);
    store.run('DELETE FROM previous_responses WHERE id = ?', id);
    const file = { bytes: old.bytes, checksum: old.checksum, renamed: old.renamed };
    changeAddress(store, row, { ...NO_FILE, ...facts, ...file, displaced: row.folded ? 0 : 1 });
    return;
  }
  if (row.state === 'saved' && state === 'saved') {
    changeAddress(store, row, { gone, redirectTo, queued: 0 });
    return;
  }
  if (state === 'saved') return;
  // Whether it was due before the update, or only through a link that the update brought, is for the rules to say.
  const unjudged = state === 'waiting' ? ({ state: 'skipped', reason: 'out-of-scope', use: 'page' } as const) : {};
  if (row.state === 'saved') discardFile(workspace, row, { ...facts, ...unjudged });
  else changeAddress(store, row, { ...facts, ...unjudged });
}

/** Restores the copy as it was before the last update, in one commit. Applying the rules then names and links it. */
export function undoUpdate(workspace: Workspace): void {
  const { store, staging } = workspace;
  const update = store.meta('update');
  if (!update) throw new Refusal('nothing-to-do', 'There is no update to undo.');
  for (const change of store.walk<ChangeRow>('SELECT * FROM changes WHERE id <= ?', update.lastId))
    restoreRow(workspace, change);
  for (const row of store.walk<AddressRow>("SELECT * FROM addresses WHERE state = 'saved' AND id > ?", update.lastId))
    staging.takeOut(whereIs(row));
  for (const table of ['addresses', 'responses', 'documents'])
    store.run(`DELETE FROM ${table} WHERE id > ?`, update.lastId);
  store.db.exec(`
    DELETE FROM changes; DELETE FROM previous_responses; UPDATE sitemaps SET done = 1;
    UPDATE addresses SET queued = 0 WHERE queued > 0 AND state <> 'waiting'`);
  store.setMeta('update', undefined);
  store.setMeta('applied', undefined);
  staging.commit();
}
