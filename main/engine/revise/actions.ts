import { statSync } from 'node:fs';
import { Refusal } from '../../../app/errors.ts';
import type { Action } from '../../../app/progress.ts';
import { mayAct, PASSING, type Reason } from '../../../app/reasons.ts';
import { toAddress } from '../../../app/rules/url-key.ts';
import type { Admitting } from '../admit/admission.ts';
import type { Mirror } from '../mirror/staging.ts';
import { type AddressRow, isView, type Override } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

/** After a power cut, only files that the system had not yet flushed can be short. */
const RECENT_FILES = 5000;

function insist(store: Store, asked: AddressRow, override?: Override): void {
  const row = isView(asked) && override ? asked : store.addresses.destination(asked);
  // Nothing but the user's informed leave sends such a request.
  if (mayAct(row.reason) && override !== 'act') return;
  if (row.state !== 'saved') store.queue.add(row, { override, source: row.source === 'guess' ? 'link' : row.source });
}

/** Asks again for the saved files that an update could not check: all, or those that failed for one of `reasons`. */
export function retryRechecks(store: Store, reasons?: readonly Reason[]): void {
  const due = store.offers.failed().filter(({ reason }) => reason && (reasons?.includes(reason) ?? true));
  if (due.length > 0) store.history.beginUpdating();
  for (const { id } of due) store.queue.add(store.addresses.byId(id) as AddressRow);
}

/** What any resume tries again unasked. */
export function retryPassing({ store, admission }: Admitting): void {
  if (store.history.hasUpdateLeft) store.history.beginUpdating();
  admission.rejudge(PASSING, 'failed');
  retryRechecks(store, store.history.isUpdating ? undefined : PASSING);
  for (const row of store.addresses.withReason('saved', ['data-failed', 'same-notice'])) store.queue.add(row);
  store.sitemaps.markFailedUnread();
}

export function retryFailures(store: Store): void {
  const { addresses, queue } = store;
  for (const row of addresses.withReason('saved', ['render-failed', 'data-failed', 'same-notice'])) queue.add(row);
  for (const row of addresses.withReason('failed')) queue.add(row);
  for (const row of addresses.withReason('rejected')) if (row.reason !== 'type-not-allowed') queue.add(row);
  for (const row of addresses.starts()) if (row.state === 'failed') queue.add(row);
  retryRechecks(store);
  store.sitemaps.markFailedUnread();
}

/** Has a damaged file rebuilt from its original or, where it was its own, fetched again. */
export function mend(store: Store, id: number): void {
  const row = store.addresses.byId(id);
  if (row?.state !== 'saved') return;
  if (store.documents.has(id)) store.documents.markStale(id);
  else store.queue.add(row, { reason: row.reason === 'edited' ? 'edited' : 'file-damaged' });
}

export function mendRecentFiles({ store, staging }: Mirror): void {
  for (const { id, path, bytes } of store.files.newest(RECENT_FILES)) {
    if (statSync(staging.locate(path), { throwIfNoEntry: false })?.size !== bytes) mend(store, id);
  }
}

export function perform({ store, admission }: Admitting, action: Action): void {
  const rows = 'ids' in action ? action.ids.flatMap((id) => store.addresses.byId(id) ?? []) : [];
  switch (action.kind) {
    case 'keep-anyway':
      for (const row of rows) insist(store, row, 'keep');
      return;
    case 'include':
      for (const row of rows) insist(store, row, 'include');
      return;
    case 'follow':
      for (const row of rows) insist(store, row, 'act');
      return;
    case 'signed-in':
      if (store.meta.get('credentials') !== 'none') store.meta.set('credentials', 'new');
      retryFailures(store);
      return;
    case 'retry':
      for (const row of rows) insist(store, row);
      return;
    case 'skip':
      for (const row of rows) {
        if (row.state === 'waiting' || row.state === 'failed') store.addresses.markSkipped(row, { reason: 'by-user' });
        else store.queue.remove(row);
      }
      return;
    case 'retry-all':
      retryFailures(store);
      return;
    case 'fetch': {
      const url = toAddress(action.url);
      if (!url) throw new Refusal('bad-input', `${action.url} is not a web address.`);
      const row = admission.admit(url, { use: 'page', source: 'link', referrer: null, depth: 1, hops: 0 });
      // A saved page is asked for only when its file has gone.
      mend(store, store.addresses.destination(row).id);
      insist(store, row, 'include');
      return;
    }
    case 'dismiss':
      store.cards.dismiss(action.card);
      return;
  }
}
