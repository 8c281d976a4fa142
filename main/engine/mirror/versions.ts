import { join } from 'node:path';
import type { Switch } from '../../../app/history.ts';
import type { AddressRow, CaptureRow, Standing } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { type Condition, conditionNow, conditionOf, digestAt } from './edits.ts';
import { archivePath, heldPath, type Mirror } from './staging.ts';

/** Where a saved row's file is now. */
export const whereIs = (row: AddressRow): string => row.path ?? heldPath(row.id);

/** Takes a file out of the copy without losing it. A leader gets a name again from `arrangeFiles`. */
export function setAside({ store, staging }: Mirror, row: AddressRow): void {
  if (row.path !== null) staging.takeOut(row.path, heldPath(row.id));
  store.files.markNamed(row, { path: null, caselessPath: null, displaced: row.folded ? 0 : 1 });
}

/** False for a plain file that was changed or deleted in the folder while it was the only copy of its version. */
export function isAvailable({ store }: Pick<Mirror, 'store'>, capture: CaptureRow): boolean {
  const body = store.captures.body(capture.body);
  return body !== undefined && (body.isPacked === 1 || body.file !== null);
}

/** Whether a plain file has been changed in the folder, and the store has no version of the site's to offer instead. */
export function hasLostOriginal(dir: string, store: Store, id: number): boolean {
  const row = store.addresses.byId(id);
  const shown = store.captures.byId(row?.capture);
  if (!row || shown?.form !== 'file' || store.offers.of(id)?.capture || isAvailable({ store }, shown)) return false;
  return conditionOf(store, row, join(dir, whereIs(row))) !== 'intact';
}

/** Has a row's file leave the folder: into the archive if it is the only copy of a version, or of the user's work. */
export function takeOutFile(
  { store, staging }: Mirror,
  row: AddressRow,
  condition: Condition,
  isOverwritten = false,
): void {
  const { captures } = store;
  const place = whereIs(row);
  let body = condition === 'intact' ? captures.bodyShownAt(row.id) : undefined;
  if (condition === 'doubtful' || condition === 'edited') {
    body = captures.keepBody(digestAt(staging.locate(place))).id;
    const facts = { ...row, fetchedAt: Date.now() };
    const run = store.history.current().id;
    captures.add({ address: row.id, run, form: 'edit', body, facts, headers: captures.headers(row.id) });
  }
  const { isPacked, file } = captures.body(body) ?? {};
  if (body && !isPacked && !file) {
    staging.takeOut(place, archivePath(body));
    captures.markArchived(body, archivePath(body));
  } else if (!isOverwritten || condition !== 'intact') staging.takeOut(place);
}

const keepsName = (row: AddressRow, capture?: CaptureRow): boolean =>
  row.path !== null && row.type === capture?.type && row.fileName === capture.fileName;

/** A document is only marked: the next link repair writes it. */
function show({ store, staging }: Mirror, row: AddressRow, capture: CaptureRow): void {
  const { status, askedUrl, declared, type, firstBytes, renamed, fileName, title, fetchedAt, trouble, form } = capture;
  const body = store.captures.body(capture.body);
  if (!body) return;
  const { path, caselessPath, displaced } = keepsName(row, capture)
    ? row
    : ({ path: null, caselessPath: null, displaced: row.folded ? 0 : 1 } as const);
  const { bytes, checksum } = form === 'document' && path ? row : { bytes: body.size, checksum: body.checksum };
  const reason = form === 'edit' ? 'edited' : trouble;
  const facts = { status, askedUrl, declared, type, firstBytes, renamed, fileName, title, fetchedAt };
  store.addresses.markSaved(
    row,
    capture.id,
    facts,
    { path, caselessPath, displaced, bytes, checksum },
    reason ? { reason } : undefined,
  );
  if (form === 'document') return store.documents.markDue(row.id);
  const to = whereIs(row);
  if (!body.file) return staging.write(store.captures.unpacked(body.id) as Buffer, to);
  const isNeeded = store.captures.isNeededInArchive(body.id);
  staging.put(body.file, to, isNeeded ? 'copy' : undefined);
  if (!isNeeded) store.captures.markArchived(body.id, null);
}

export const showing = (row: AddressRow, capture: number): Standing => ({
  id: row.id,
  wasState: 'saved',
  wasCapture: capture,
  wasReason: null,
  wasStatus: null,
  wasRedirectTo: null,
  wasGone: 0,
});

export const leaving = (row: AddressRow, how: Partial<Standing>): Standing => ({
  ...showing(row, 0),
  wasCapture: null,
  ...how,
});

/**
 * The one way in which the folder changes versions. It deletes nothing that cannot be made again, and all of it
 * belongs to one commit. An edited file stays, unless it `replacesEdits`: then the edit becomes a version. Returns the
 * rows that stay as they are.
 */
export function putAt(mirror: Mirror, standings: readonly Standing[], replacesEdits = false): Switch['left'] {
  const { store } = mirror;
  const { addresses, captures } = store;
  const left: Switch['left'] = [];
  // Every file leaves before any arrives, since one may be another's.
  const steps = standings.flatMap((standing) => {
    const row = addresses.byId(standing.id) as AddressRow;
    const capture = standing.wasState === 'saved' ? captures.byId(standing.wasCapture) : undefined;
    const isShown = row.state === 'saved' && row.capture === capture?.id;
    const condition = row.state === 'saved' && (replacesEdits || !isShown) ? conditionNow(mirror, row) : 'intact';
    const stays = isShown && condition === 'intact';
    const isLost = standing.wasState === 'saved' && !stays && !(capture && isAvailable(mirror, capture));
    if (isLost || (condition === 'edited' && !replacesEdits)) {
      if (condition === 'edited') addresses.markAmiss(row, 'edited');
      left.push({ url: row.url, reason: isLost ? 'version-lost' : 'edited' });
      return [];
    }
    store.history.willAlter(row);
    if (row.state === 'saved' && !stays) {
      takeOutFile(mirror, row, condition, keepsName(row, capture));
      store.documents.remove(row.id);
      addresses.markVacated(row);
    }
    return { row, standing, capture: stays ? undefined : capture };
  });
  for (const { row, standing, capture } of steps) {
    const { wasState: state, wasReason: reason, wasStatus: status, wasRedirectTo: to } = standing;
    if (capture) show(mirror, row, capture);
    if (capture || state !== 'saved') store.offers.remove(row.id);
    if (state === 'saved') addresses.markGone(row, standing.wasGone === 1, to);
    else if (state === 'redirected') addresses.markRedirected(row, to, standing.wasCapture, { status });
    else if (state === 'twin') addresses.markTwin(row, to as number);
    // What was still to be fetched then is not fetched again unasked.
    else if (state === 'waiting' || !reason) addresses.markUnsaved(row, 'skipped', { reason: 'undone' });
    else addresses.markUnsaved(row, state, { reason, status: status ?? undefined });
    if (state === 'skipped' && to) addresses.markViewOf(row, to);
  }
  return left;
}
