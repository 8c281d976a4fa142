import type { Address, UrlKey } from '../../../app/rules/url-key.ts';
import type { AddressRow } from './rows.ts';
import type { SqlValue, Store } from './store.ts';

// OR FAIL spares SQLite a copy of every page that a statement touches. Any failure rolls the whole batch back.
const INSERT = `INSERT OR FAIL INTO addresses
  (origin, url, key, folded, queued, state, reason, rule, use, source, referrer, depth, hops)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;

export type NewAddress = Pick<
  AddressRow,
  'url' | 'key' | 'folded' | 'queued' | 'state' | 'reason' | 'rule' | 'use' | 'source' | 'referrer' | 'depth' | 'hops'
>;
export type AddressChange = Partial<Omit<AddressRow, 'id' | 'url' | 'origin'>>;

/** There are at most 32, so that a set of them is one number. */
const CHANGEABLE =
  `key folded queued state reason detail rule use source referrer depth hops override root askedUrl redirectTo
  status declared type head renamed fileName path foldedPath displaced bytes checksum content title fetchedAt gone`.split(
    /\s+/,
  ) as (keyof AddressChange)[];
const COLUMN_BITS = new Map<string, number>(CHANGEABLE.map((column, at) => [column, 1 << at]));
const updates = new Map<number, { sql: string; columns: typeof CHANGEABLE }>();

function updateOf(changed: number): { sql: string; columns: typeof CHANGEABLE } {
  let update = updates.get(changed);
  if (!update) {
    const columns = CHANGEABLE.filter((_, at) => changed & (1 << at));
    update = { sql: `UPDATE OR FAIL addresses SET ${columns.join(' = ?, ')} = ? WHERE id = ?`, columns };
    updates.set(changed, update);
  }
  return update;
}

export const originOf = (url: string): string => url.slice(0, url.indexOf('/', 8));

/** What a page's relative links are resolved against. */
export const answeredAt = (row: AddressRow): Address => row.askedUrl ?? row.url;

/** Start addresses go first, then what pages need, so that a copy cut short has whole pages. */
export const rankOf = (row: Pick<AddressRow, 'source' | 'use'>): number =>
  row.source === 'start' ? 1 : row.use === 'page' ? 3 : 2;

export function insertAddress(store: Store, first: NewAddress): AddressRow {
  const { url, key, folded, queued, state, reason, rule, use, source, referrer, depth, hops } = first;
  const origin = originOf(url);
  const id = store.run(
    INSERT,
    origin,
    url,
    key,
    folded,
    queued,
    state,
    reason,
    rule,
    use,
    source,
    referrer,
    depth,
    hops,
  );
  return {
    id,
    url,
    key,
    origin,
    folded,
    queued,
    state,
    reason,
    detail: null,
    rule,
    use,
    source,
    referrer,
    depth,
    hops,
    override: null,
    root: null,
    askedUrl: null,
    redirectTo: null,
    status: null,
    declared: null,
    type: null,
    head: null,
    renamed: 0,
    fileName: null,
    path: null,
    foldedPath: null,
    displaced: 0,
    bytes: 0,
    checksum: null,
    content: null,
    title: null,
    fetchedAt: null,
    gone: 0,
  };
}

/** Changes a row in the store and in memory. Columns that stay as they are cost no index work. */
export function changeAddress(store: Store, row: AddressRow, ...changes: AddressChange[]): void {
  let changed = 0;
  for (const change of changes) {
    for (const column in change) {
      const value = change[column as keyof AddressChange];
      if (value === undefined || value === row[column as keyof AddressChange]) continue;
      const bit = COLUMN_BITS.get(column);
      if (bit === undefined) throw new Error(`Addresses have no changeable column ${column}`);
      changed |= bit;
      (row as unknown as Record<string, SqlValue>)[column] = value;
    }
  }
  if (changed === 0) return;
  const { sql, columns } = updateOf(changed);
  store.run(sql, ...columns.map((column) => row[column]), row.id);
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
