import type { ChangeKind } from '../../../app/progress.ts';
import type { Reason } from '../../../app/reasons.ts';
import { undoPath } from '../mirror/staging.ts';
import { isDocument } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import type { Workspace } from '../workspace.ts';

export const isUpdating = (store: Store): boolean => store.meta('update')?.open === true;

/** During an update, records what is about to happen to a row. The row as it first stood is kept for undoing. */
export function noteChange(
  store: Store,
  row: AddressRow,
  kind: ChangeKind | null,
  more: { reason?: Reason; likeness?: string } = {},
): void {
  if (!isUpdating(store)) return;
  store.run(
    `INSERT INTO changes VALUES (?1, ?2, ?3, ?4, ?5)
     ON CONFLICT (id) DO UPDATE SET kind = ?2, reason = ?3, likeness = coalesce(?4, likeness) WHERE kind IS NOT 'new' AND kind IS NOT 'changed'`,
    row.id,
    kind,
    more.reason ?? null,
    more.likeness ?? null,
    JSON.stringify(row),
  );
}

export const hasPrevious = (store: Store, id: number): boolean =>
  store.value('SELECT 1 FROM previous_responses WHERE id = ?', id) !== undefined;

/**
 * Makes way for a saved row's next version. What an update replaces is kept for undoing: a document as its original,
 * any other file whole.
 */
export function retireFile({ store, staging }: Workspace, row: AddressRow, isOverwritten: boolean): void {
  const isFirstChange =
    isUpdating(store) &&
    !hasPrevious(store, row.id) &&
    store.value("SELECT 1 FROM changes WHERE id = ? AND kind = 'changed'", row.id) !== undefined;
  if (isFirstChange) store.run('INSERT INTO previous_responses SELECT * FROM responses WHERE id = ?', row.id);
  if (row.path === null) return;
  if (isFirstChange && !isDocument(store, row.id)) staging.takeOut(row.path, undoPath(row.id));
  else if (!isOverwritten) staging.takeOut(row.path);
  store.run('DELETE FROM documents WHERE id = ?', row.id);
}
