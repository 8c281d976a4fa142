import { neededHeaders } from '../fetch/echoes.ts';
import type { Database } from './database.ts';
import { type DocumentSource, type Headers, type Original, type Packed, pack, sourceOf, unpack } from './originals.ts';
import type { ResponseRow } from './rows.ts';

type Table = 'responses' | 'previous_responses';

/** What the site sent for each saved or redirected address, by the address's id. */
export class Responses {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  keep(id: number, headers: Headers, body?: Packed, snapshot?: Buffer): void {
    const values = [
      JSON.stringify(neededHeaders(headers)),
      body?.coding ?? null,
      body?.bytes ?? null,
      snapshot ? pack(snapshot).bytes : null,
    ];
    this.#db.run('INSERT OR REPLACE INTO responses VALUES (?, ?, ?, ?, ?)', id, ...values);
  }

  renewHeaders(id: number, headers: Headers): void {
    this.#db.run('UPDATE OR FAIL responses SET headers = ? WHERE id = ?', JSON.stringify(neededHeaders(headers)), id);
  }

  remove(id: number): void {
    this.#db.run('DELETE FROM responses WHERE id = ?', id);
  }

  headers(id: number): Headers {
    return JSON.parse(this.#db.value<string>('SELECT headers FROM responses WHERE id = ?', id) ?? '{}');
  }

  wasRendered(id: number): boolean {
    return this.#db.has('SELECT 1 FROM responses WHERE id = ? AND snapshot NOT NULL', id);
  }

  original(id: number, table: Table = 'responses'): Original | undefined {
    const row = this.#db.get<ResponseRow>(`SELECT * FROM ${table} WHERE id = ?`, id);
    if (!row) return undefined;
    return {
      headers: JSON.parse(row.headers),
      body: row.body ? unpack({ coding: row.coding ?? 'br', bytes: row.body }) : undefined,
      snapshot: row.snapshot ? unpack({ coding: 'br', bytes: row.snapshot }) : undefined,
    };
  }

  source(id: number, table?: Table): DocumentSource | undefined {
    return sourceOf(this.original(id, table));
  }
}
