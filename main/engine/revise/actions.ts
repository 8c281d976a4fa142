import { statSync } from 'node:fs';
import { Refusal } from '../../../app/errors.ts';
import type { Action } from '../../../app/progress.ts';
import { toAddress } from '../../../app/rules/url-key.ts';
import { changeAddress, isDocument, markForRewriting, requeue } from '../store/addresses.ts';
import type { AddressRow, Override } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import type { Workspace } from '../workspace.ts';

/** After a power cut, only files that the system had not yet flushed can be short. */
const RECENT_FILES = 5000;

function insist(store: Store, asked: AddressRow, override?: Override): void {
  const row = store.destination(asked);
  if (row.state !== 'saved') requeue(store, row, { override, source: row.source === 'guess' ? 'link' : row.source });
}

export function retryFailures(store: Store): void {
  const unrendered = "SELECT * FROM addresses WHERE shelf = 'saved' AND reason = 'render-failed'";
  for (const row of store.walk<AddressRow>(unrendered)) requeue(store, row);
  for (const row of store.walk<AddressRow>("SELECT * FROM addresses WHERE shelf = 'failed'")) requeue(store, row);
  for (const row of store.all<AddressRow>("SELECT * FROM addresses WHERE source = 'start' AND state = 'failed'"))
    requeue(store, row);
}

/** Has a damaged file rebuilt from its original or, where it was its own, fetched again. */
export function mend(store: Store, id: number): void {
  const row = store.address(id);
  if (row?.state !== 'saved') return;
  if (isDocument(store, id)) markForRewriting(store, id);
  else requeue(store, row, { reason: 'file-damaged' });
}

export function mendRecentFiles({ store, staging }: Workspace): void {
  const sql = `SELECT id, path, bytes FROM addresses WHERE shelf = 'saved' ORDER BY id DESC LIMIT ${RECENT_FILES}`;
  for (const { id, path, bytes } of store.all<AddressRow>(sql)) {
    if (path !== null && statSync(staging.locate(path), { throwIfNoEntry: false })?.size !== bytes) mend(store, id);
  }
}

export function perform({ store, admission }: Workspace, action: Action): void {
  const rows = 'ids' in action ? action.ids.flatMap((id) => store.address(id) ?? []) : [];
  switch (action.kind) {
    case 'keep-anyway':
      for (const row of rows) insist(store, row, 'keep');
      return;
    case 'include':
      for (const row of rows) insist(store, row, 'include');
      return;
    case 'retry':
      for (const row of rows) insist(store, row);
      return;
    case 'skip':
      for (const row of rows) {
        const hasNothing = row.state === 'waiting' || row.state === 'failed';
        changeAddress(store, row, {
          queued: 0,
          ...(hasNothing && { state: 'skipped', reason: 'by-user', override: 'skip' }),
        });
      }
      return;
    case 'retry-all':
      retryFailures(store);
      return;
    case 'fetch': {
      const url = toAddress(action.url);
      if (!url) throw new Refusal('bad-input', `${action.url} is not a web address.`);
      insist(
        store,
        admission.admit(url, { use: 'page', source: 'link', referrer: null, depth: 1, hops: 0 }),
        'include',
      );
      return;
    }
    case 'dismiss':
      store.run('UPDATE cards SET dismissed = 1 WHERE id = ?', action.card);
      return;
  }
}
