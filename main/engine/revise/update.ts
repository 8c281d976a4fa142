import { posix } from 'node:path';
import { Refusal } from '../../../app/errors.ts';
import type { ChangeKind, UpdateSummary } from '../../../app/progress.ts';
import { discardFile, NO_FILE } from '../mirror/arrange.ts';
import { UNDO_FOLDER } from '../mirror/staging.ts';
import { changeAddress, requeue } from '../store/addresses.ts';
import { keepResponse } from '../store/originals.ts';
import type { AddressRow, ChangeRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import type { Workspace } from '../workspace.ts';
import { retireFile } from './changes.ts';
import { countAlike, isMassChange } from './guard.ts';
import { restoreRow } from './undo.ts';

/** Queues every address that was ever asked for. Each keeps what it has until something better arrives. */
export function beginUpdate({ store, staging }: Workspace, force: boolean): void {
  const last = store.meta('update');
  if (last?.open) {
    store.setMeta('update', { ...last, force });
    return;
  }
  staging.takeOut(UNDO_FOLDER);
  store.db.exec(`
    DELETE FROM changes; DELETE FROM previous_responses; DELETE FROM sitemap_drops;
    UPDATE sitemaps SET done = 0; UPDATE robots SET fetchedAt = 0;
    UPDATE addresses SET queued = CASE WHEN source = 'start' THEN 1 WHEN state = 'twin' THEN 4 WHEN use = 'page' THEN 3 ELSE 2 END
    WHERE folded = 0 AND override IS NOT 'skip' AND override IS NOT 'bounce' AND (state <> 'skipped' OR reason IN ('robots', 'pruned'))`);
  const lastId = store.value<number>('SELECT max(id) FROM addresses') ?? 0;
  store.setMeta('update', { startedAt: new Date().toISOString(), lastId, open: true, force });
}

/** The first pages to turn into one and the same looked like ordinary changes. They get their old selves back. */
export function takeBackMassChanges(workspace: Workspace): void {
  const { store, staging } = workspace;
  if (store.meta('update')?.force) return;
  staging.commit();
  const shared = store.column<string>(
    'SELECT likeness FROM changes WHERE likeness NOT NULL GROUP BY likeness HAVING count(*) > 1',
  );
  for (const alike of shared.filter((each) => isMassChange(store, countAlike(store, each)))) {
    for (const change of store.all<ChangeRow>("SELECT * FROM changes WHERE likeness = ? AND kind = 'changed'", alike)) {
      restoreRow(workspace, change);
      store.run("UPDATE changes SET kind = 'kept', reason = 'same-page' WHERE id = ?", change.id);
    }
  }
}

const nameOf = ({ url }: AddressRow): string => posix.basename(new URL(url).pathname);

/** A redirect to a sign-in, an error or a maintenance notice does not show that a page is gone, so it is not pruned. */
const isTemporary = ({ state, reason, url }: AddressRow): boolean =>
  (state === 'failed' && reason !== 'not-found') ||
  /\/(?:maintenance|offline|unavailable)(?:\.\w+|\/)?(?:\?|$)/i.test(url);

/** A saved address that now redirects hands over only to a new file of its own kind that no other address leads to. */
function handOverMoved(workspace: Workspace): void {
  const { store } = workspace;
  const moved = store.all<AddressRow>(
    "SELECT addresses.* FROM changes JOIN addresses USING (id) WHERE changes.reason = 'moved' AND kind = 'gone' AND NOT folded",
  );
  const successors = moved.map((row) => store.destination(store.address(row.redirectTo ?? 0) ?? row));
  const claims = new Map<number, number>();
  for (const { id } of successors) claims.set(id, (claims.get(id) ?? 0) + 1);
  for (const [at, row] of moved.entries()) {
    const next = successors[at] as AddressRow;
    const isNew = store.value("SELECT 1 FROM changes WHERE id = ? AND kind = 'new'", next.id) !== undefined;
    const isSamePage =
      next.content === row.content ||
      (isNew &&
        next.type === row.type &&
        (row.type === 'text/html' ? next.title === row.title : nameOf(next) === nameOf(row)));
    if (isTemporary(next)) {
      store.run("UPDATE changes SET kind = 'kept', reason = ? WHERE id = ?", next.reason ?? 'error-page', row.id);
      changeAddress(store, row, { gone: 0, redirectTo: null });
      continue;
    }
    if (
      next.state !== 'saved' ||
      next.gone ||
      !isSamePage ||
      (claims.get(next.id) !== 1 && next.content !== row.content)
    )
      continue;
    store.run("UPDATE changes SET kind = 'changed' WHERE id = ?", row.id);
    retireFile(workspace, row, false);
    store.run('UPDATE changes SET kind = NULL WHERE id = ?', row.id);
    changeAddress(store, row, { ...NO_FILE, state: 'redirected', status: 302, type: null, content: null });
    keepResponse(store, row.id, { location: store.address(row.redirectTo ?? 0)?.url ?? next.url });
  }
}

/** A redirect that used to end in a saved file does not lose it to one that ends in nothing. */
function keepOldRedirects(store: Store): void {
  for (const change of store.walk<ChangeRow>(
    "SELECT * FROM changes WHERE kind IS NULL AND before ->> 'state' IN ('redirected', 'twin')",
  )) {
    const row = store.address(change.id) as AddressRow;
    const { state, redirectTo }: AddressRow = JSON.parse(change.before);
    if (store.destination(row).state !== 'saved') changeAddress(store, row, { state, redirectTo });
  }
}

export function closeUpdate(workspace: Workspace): void {
  const { store, staging } = workspace;
  const update = store.meta('update');
  if (!update) return;
  staging.commit();
  store.run("UPDATE addresses SET queued = 0 WHERE queued > 0 AND state <> 'waiting'");
  handOverMoved(workspace);
  keepOldRedirects(store);
  store.setMeta('update', { ...update, open: false });
}

export function summariseUpdate(store: Store): UpdateSummary {
  const summary = { startedAt: store.meta('update')?.startedAt ?? '', new: 0, changed: 0, gone: 0, kept: 0 };
  const sql = 'SELECT kind, count(*) AS count FROM changes WHERE kind NOT NULL GROUP BY kind';
  for (const { kind, count } of store.all<{ kind: ChangeKind; count: number }>(sql)) summary[kind] = count;
  return summary;
}

/** Removes the saved files that are no longer on the site. */
export function prune(workspace: Workspace): void {
  const { store } = workspace;
  const gone = store.all<AddressRow>("SELECT * FROM addresses WHERE shelf = 'saved' AND gone");
  if (gone.length === 0) throw new Refusal('nothing-to-do', 'Nothing in this copy is marked as gone from the site.');
  for (const row of gone) {
    const hasMoved = row.redirectTo !== null;
    discardFile(
      workspace,
      row,
      hasMoved ? { state: 'redirected', queued: 0 } : { state: 'skipped', reason: 'pruned', queued: 0 },
    );
    store.run('DELETE FROM changes WHERE id = ?', row.id);
  }
  const orphans =
    "SELECT * FROM addresses twin WHERE state = 'twin' AND (SELECT state FROM addresses WHERE id = twin.redirectTo) <> 'saved'";
  for (const row of store.all<AddressRow>(orphans)) requeue(store, row, { state: 'waiting', redirectTo: null });
}
