import type { Reason } from '../../../app/reasons.ts';
import { changeRow } from './change-row.ts';
import type { Database } from './database.ts';
import { type AddressRow, holdsSomething, type Override, type Sighting } from './rows.ts';

/** Start addresses go first, then what pages need, so that a copy cut short has whole pages. */
export const rankOf = ({ source, use }: Pick<Sighting, 'source' | 'use'>): number =>
  source === 'start' ? 1 : use === 'page' ? 3 : 2;

/** The addresses that are due a request. */
export class Queue {
  onAdd?: (row: AddressRow) => void;
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** It steps from one origin to the next, never reading a whole queue. */
  *origins(): Generator<string> {
    const sql = 'SELECT origin FROM addresses WHERE queued > 0 AND origin > ? ORDER BY origin LIMIT 1';
    for (let origin = this.#db.value<string>(sql, ''); origin; origin = this.#db.value(sql, origin)) yield origin;
  }

  next(origin: string, count: number): number[] {
    return this.#db.column(
      'SELECT id FROM addresses WHERE origin = ? AND queued > 0 ORDER BY queued, id LIMIT ?',
      origin,
      count,
    );
  }

  /** A start address that has yet to answer, from this id on. */
  pendingStart(from: number): number | undefined {
    const sql =
      "SELECT id FROM addresses WHERE source = 'start' AND id >= ? AND queued AND state = 'waiting' ORDER BY id LIMIT 1";
    return this.#db.value(sql, from);
  }

  /** A row that holds a file or a redirect keeps it until something better arrives. */
  add(row: AddressRow, change: Partial<Sighting> & { override?: Override | null; reason?: Reason } = {}): void {
    const cleared = holdsSomething(row) ? {} : ({ state: 'waiting', reason: null, rule: null } as const);
    changeRow(this.#db, row, cleared, change, { queued: row.folded ? 0 : rankOf({ ...row, ...change }) });
    this.onAdd?.(row);
  }

  /** Queues a row that led to another, and forgets where. */
  addAfresh(row: AddressRow): void {
    changeRow(this.#db, row, { state: 'waiting', redirectTo: null, queued: row.folded ? 0 : rankOf(row) });
  }

  remove(row: AddressRow): void {
    changeRow(this.#db, row, { queued: 0 });
  }

  /** Every address that was ever asked for. */
  addAllAgain(): void {
    this.#db.exec(`
      UPDATE addresses SET queued = CASE WHEN source = 'start' THEN 1 WHEN state = 'twin' THEN 4 WHEN use = 'page' THEN 3 ELSE 2 END
      WHERE folded = 0 AND override IS NOT 'skip' AND override IS NOT 'bounce' AND (state <> 'skipped' OR reason IN ('robots', 'file-elsewhere', 'pruned', 'undone', 'not-archived'))`);
  }

  /** Everything that an origin has answered. Its pages are not to be trusted until they have come again. */
  addAsMember(origin: string): void {
    this.#db.run(
      `UPDATE addresses SET queued = iif(source = 'start', 1, 3), reason = iif(state = 'saved' AND type = 'text/html', 'maybe-as-guest', reason)
       WHERE origin = ? AND folded = 0 AND state <> 'skipped' AND override IS NOT 'bounce'`,
      origin,
    );
  }

  /** Half an update would otherwise pass over the rows that a change of rules has just made leaders. */
  addRenamed(): void {
    this.#db.exec('UPDATE addresses SET queued = 3 WHERE displaced = 1 AND path IS NULL AND folded = 0');
  }

  /** Leaves only what has never been answered. */
  removeRechecks(): void {
    this.#db.exec("UPDATE addresses SET queued = 0 WHERE queued > 0 AND state <> 'waiting'");
  }
}
