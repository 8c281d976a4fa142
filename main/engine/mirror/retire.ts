import type { AddressRow } from '../store/rows.ts';
import { heldPath, type Mirror, undoPath } from './staging.ts';

/** Where a saved row's file is now. */
export const whereIs = (row: AddressRow): string => row.path ?? heldPath(row.id);

/** Takes a file out of the copy without losing it. A leader gets a name again from `arrangeFiles`. */
export function setAside({ store, staging }: Mirror, row: AddressRow): void {
  if (row.path !== null) staging.takeOut(row.path, heldPath(row.id));
  store.files.markNamed(row, { path: null, caselessPath: null, displaced: row.folded ? 0 : 1 });
}

/** Deletes a saved row's file and its original. */
export function discardFile({ store, staging }: Mirror, row: AddressRow): void {
  staging.takeOut(whereIs(row));
  store.responses.remove(row.id);
  store.documents.remove(row.id);
}

/**
 * Makes way for a saved row's next version. What an update replaces is kept for undoing: a document as its original,
 * any other file whole.
 */
export function retireFile({ store, staging }: Mirror, row: AddressRow, isOverwritten: boolean): void {
  const { changes } = store;
  const isFirstChange = changes.isUpdating && !changes.hasPrevious(row.id) && changes.of(row.id)?.kind === 'changed';
  if (isFirstChange) changes.keepPrevious(row.id);
  if (row.path === null) return;
  if (isFirstChange && !store.documents.has(row.id)) staging.takeOut(row.path, undoPath(row.id));
  else if (!isOverwritten) staging.takeOut(row.path);
  store.documents.remove(row.id);
}
