import type { Database } from './database.ts';
import type { DocumentRow } from './rows.ts';

/** The saved files whose links are rewritten, and where those links lead. */
export class Documents {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  has(id: number): boolean {
    return this.#db.has('SELECT 1 FROM documents WHERE id = ?', id);
  }

  /** Whether its file is still to be written, as after a run that was cut short. */
  isDue(id: number): boolean {
    return this.#db.has('SELECT 1 FROM documents WHERE id = ? AND digest IS NULL', id);
  }

  all(): Iterable<DocumentRow> {
    return this.#db.iterate('SELECT * FROM documents');
  }

  targetsOf(id: number): number[] {
    const packed = Buffer.from(this.#db.value<Uint8Array>('SELECT targets FROM documents WHERE id = ?', id) ?? []);
    return Array.from({ length: packed.length / 4 }, (_, at) => packed.readUInt32LE(4 * at));
  }

  /** Each address that stands for another, which a link to it leads on to. */
  forwards(): Iterable<{ id: number; target: number }> {
    return this.#db.iterate(`
      SELECT id, redirectTo AS target FROM addresses WHERE category = 'unlisted' AND state IN ('redirected', 'twin')
      UNION ALL SELECT id, redirectTo FROM addresses
        WHERE category = 'skipped' AND reason IN ('clutter', 'same-as-canonical') AND redirectTo NOT NULL
      UNION ALL SELECT variant.id, leader.id FROM addresses variant INDEXED BY variants
        JOIN addresses leader ON leader.key = variant.key AND leader.folded = 0 WHERE variant.folded = 1`);
  }

  markWritten({ id, digest, targets }: DocumentRow): void {
    this.#db.run('INSERT OR REPLACE INTO documents VALUES (?, ?, ?)', id, digest, targets);
  }

  /** Has the next link repair write this file again, if it is a document. */
  markStale(id: number): void {
    this.#db.run('UPDATE documents SET digest = NULL WHERE id = ?', id);
  }

  /** Makes a file a document that is still to be written. */
  markDue(id: number): void {
    this.markWritten({ id, digest: null, targets: new Uint8Array(0) });
  }

  remove(id: number): void {
    this.#db.run('DELETE FROM documents WHERE id = ?', id);
  }
}
