import type { ChangeKind, UpdateSummary } from '../../../app/progress.ts';
import type { Reason } from '../../../app/reasons.ts';
import { changeRow, type RowChange } from './change-row.ts';
import type { Database } from './database.ts';
import type { AddressRow, ChangeRow } from './rows.ts';
import type { MetaTable } from './small-tables.ts';

/** What the last update did, with what is needed to undo it. */
export class Changes {
  readonly #db: Database;
  readonly #meta: MetaTable;

  constructor(db: Database, meta: MetaTable) {
    this.#db = db;
    this.#meta = meta;
  }

  get isUpdating(): boolean {
    return this.#meta.get('update')?.open === true;
  }

  /** During an update, records what is about to happen to a row. The row as it first stood is kept for undoing. */
  note(row: AddressRow, kind: ChangeKind | null, more: { reason?: Reason; likeness?: string } = {}): void {
    if (!this.isUpdating) return;
    const sql = `INSERT INTO changes VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (id) DO UPDATE
      SET kind = ?2, reason = ?3, likeness = coalesce(?4, likeness) WHERE kind IS NOT 'new' AND kind IS NOT 'changed'`;
    this.#db.run(sql, row.id, kind, more.reason ?? null, more.likeness ?? null, JSON.stringify(row));
  }

  relabel(id: number, kind: ChangeKind | null, reason: Reason | null = null): void {
    this.#db.run('UPDATE changes SET kind = ?, reason = ? WHERE id = ?', kind, reason, id);
  }

  of(id: number): ChangeRow | undefined {
    return this.#db.get('SELECT * FROM changes WHERE id = ?', id);
  }

  all(): Iterable<ChangeRow> {
    return this.#db.walk('SELECT * FROM changes WHERE true');
  }

  /** How many pages that used to differ now read alike, counted up to what matters. */
  countAlike(likeness: string): number {
    const sql =
      "SELECT count(*) FROM (SELECT DISTINCT before ->> 'checksum' FROM changes WHERE likeness = ? LIMIT 1000)";
    return this.#db.value<number>(sql, likeness) ?? 0;
  }

  summary(): UpdateSummary {
    const summary = { startedAt: this.#meta.get('update')?.startedAt ?? '', new: 0, changed: 0, gone: 0, kept: 0 };
    const sql = 'SELECT kind, count(*) AS count FROM changes WHERE kind NOT NULL GROUP BY kind';
    for (const { kind, count } of this.#db.all<{ kind: ChangeKind; count: number }>(sql)) summary[kind] = count;
    return summary;
  }

  get canUndo(): boolean {
    return this.#db.has('SELECT 1 FROM changes WHERE kind IS NOT NULL');
  }

  hasPrevious(id: number): boolean {
    return this.#db.has('SELECT 1 FROM previous_responses WHERE id = ?', id);
  }

  keepPrevious(id: number): void {
    this.#db.run('INSERT INTO previous_responses SELECT * FROM responses WHERE id = ?', id);
  }

  restorePrevious(id: number): void {
    this.#db.run('INSERT OR REPLACE INTO responses SELECT * FROM previous_responses WHERE id = ?', id);
    this.#db.run('DELETE FROM documents WHERE id = ?', id);
    this.#db.run(
      "INSERT INTO documents SELECT id, NULL, x'' FROM previous_responses WHERE id = ? AND body NOT NULL",
      id,
    );
    this.#db.run('DELETE FROM previous_responses WHERE id = ?', id);
  }

  restoreRow(row: AddressRow, ...facts: RowChange[]): void {
    changeRow(this.#db, row, ...facts);
  }

  /** Half an update would otherwise pass over the rows that a change of rules has just made leaders. */
  queueUnchecked(): void {
    this.#db.exec(`UPDATE addresses SET queued = 3
      WHERE displaced = 1 AND path IS NULL AND folded = 0 AND id NOT IN (SELECT id FROM changes)`);
  }

  remove(id: number): void {
    this.#db.run('DELETE FROM changes WHERE id = ?', id);
  }

  /** With `lastId`, the addresses after it go too. */
  clear(lastId = Number.MAX_SAFE_INTEGER): void {
    for (const table of ['addresses', 'responses', 'documents'])
      this.#db.run(`DELETE FROM ${table} WHERE id > ?`, lastId);
    this.#db.exec('DELETE FROM changes; DELETE FROM previous_responses');
  }
}
