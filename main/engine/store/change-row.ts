import type { Database, SqlValue } from './database.ts';
import type { AddressRow } from './rows.ts';

export type RowChange = Partial<Omit<AddressRow, 'id' | 'url' | 'origin'>>;

/** There are at most 32, so that a set of them is one number. */
const CHANGEABLE =
  `key folded queued state reason detail rule use source referrer depth hops override root askedUrl redirectTo status
  declared type firstBytes renamed fileName path caselessPath displaced bytes checksum capture title fetchedAt gone`.split(
    /\s+/,
  ) as (keyof RowChange)[];
const COLUMN_BITS = new Map<string, number>(CHANGEABLE.map((column, at) => [column, 1 << at]));
const updates = new Map<number, { sql: string; columns: typeof CHANGEABLE }>();

function updateOf(changed: number): { sql: string; columns: typeof CHANGEABLE } {
  let update = updates.get(changed);
  if (!update) {
    const columns = CHANGEABLE.filter((_, at) => changed & (1 << at));
    // OR FAIL spares SQLite a copy of every page that a statement touches. Any failure rolls the whole batch back.
    update = { sql: `UPDATE OR FAIL addresses SET ${columns.join(' = ?, ')} = ? WHERE id = ?`, columns };
    updates.set(changed, update);
  }
  return update;
}

/** Changes a row in the store and in memory. Columns that stay as they are cost no index work. */
export function changeRow(db: Database, row: AddressRow, ...changes: RowChange[]): void {
  let changed = 0;
  for (const change of changes) {
    for (const column in change) {
      const value = change[column as keyof RowChange];
      if (value === undefined || value === row[column as keyof RowChange]) continue;
      const bit = COLUMN_BITS.get(column);
      if (bit === undefined) throw new Error(`Addresses have no changeable column ${column}`);
      changed |= bit;
      (row as unknown as Record<string, SqlValue>)[column] = value;
    }
  }
  if (changed === 0) return;
  const { sql, columns } = updateOf(changed);
  db.run(sql, ...columns.map((column) => row[column]), row.id);
}
