import type { Address, UrlKey } from '../../../app/rules/url-key.ts';
import type { AddressRow } from './rows.ts';
import type { SqlValue, Store } from './store.ts';

const FIRST_COLUMNS = [
  'url',
  'key',
  'folded',
  'queued',
  'state',
  'reason',
  'rule',
  'use',
  'source',
  'referrer',
  'depth',
  'hops',
] as const;
const INSERT = `INSERT INTO addresses (origin, ${FIRST_COLUMNS}) VALUES (?${', ?'.repeat(FIRST_COLUMNS.length)})`;

export type NewAddress = Pick<AddressRow, (typeof FIRST_COLUMNS)[number]>;
export type AddressChange = Partial<Omit<AddressRow, 'id' | 'url' | 'origin'>>;

export const originOf = (url: string): string => url.slice(0, url.indexOf('/', 8));

/** What a page's relative links are resolved against. */
export const answeredAt = (row: AddressRow): Address => row.askedUrl ?? row.url;

/** Start addresses go first, then what pages need, so that a copy cut short has whole pages. */
export const rankOf = (row: Pick<AddressRow, 'source' | 'use'>): number =>
  row.source === 'start' ? 1 : row.use === 'page' ? 3 : 2;

export function insertAddress(store: Store, row: NewAddress): number {
  return store.run(INSERT, originOf(row.url), ...FIRST_COLUMNS.map((column) => row[column]));
}

/** Changes a row in the store and in memory. Columns that stay as they are cost no index work. */
export function changeAddress(store: Store, row: AddressRow, change: AddressChange): void {
  let assignments = '';
  const values: SqlValue[] = [];
  for (const column of Object.keys(change) as (keyof AddressChange)[]) {
    const value = change[column];
    if (value === undefined || value === row[column]) continue;
    assignments += `${assignments && ', '}${column} = ?`;
    values.push(value);
    (row as Record<keyof AddressChange, SqlValue>)[column] = value;
  }
  if (assignments) store.run(`UPDATE addresses SET ${assignments} WHERE id = ?`, ...values, row.id);
}

/** The row of exactly this address, given the leader of its key. */
export function findVariant(
  store: Store,
  leader: AddressRow | undefined,
  key: UrlKey,
  url: Address,
): AddressRow | undefined {
  if (!leader || leader.url === url) return leader;
  return store.get('SELECT * FROM addresses WHERE key = ? AND url = ? AND folded = 1', key, url);
}

/** Puts a row back in the queue. One that holds a file or a redirect keeps it until something better arrives. */
export function requeue(store: Store, row: AddressRow, change: AddressChange = {}): void {
  const holdsSomething = row.state === 'saved' || row.state === 'redirected' || row.state === 'twin';
  const cleared: AddressChange = holdsSomething ? {} : { state: 'waiting', reason: null, rule: null };
  changeAddress(store, row, { ...cleared, ...change, queued: row.folded ? 0 : rankOf({ ...row, ...change }) });
}

export const isDocument = (store: Store, id: number): boolean =>
  store.value('SELECT 1 FROM documents WHERE id = ?', id) !== undefined;

/** Has the next link repair write this file again, if it is a document. */
export function markForRewriting(store: Store, id: number): void {
  store.run('UPDATE documents SET digest = NULL WHERE id = ?', id);
}
