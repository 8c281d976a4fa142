import { crc32 } from 'node:zlib';
import type { Database } from './database.ts';
import { type Headers, pack } from './originals.ts';
import type { Responses } from './responses.ts';

const RESPONSE_TABLES = ['responses', 'previous_responses'] as const;
const contentOf = (bytes: Buffer): string => `${bytes.length}:${crc32(bytes)}`;

/** Takes secrets out of all that a store holds. */
export const scrubber = (db: Database, responses: Responses) => ({
  headers(clean: (headers: Headers) => Headers): void {
    db.connection.function('clean', (headers) => JSON.stringify(clean(JSON.parse(String(headers)))));
    for (const table of RESPONSE_TABLES) db.exec(`UPDATE ${table} SET headers = clean(headers)`);
  },

  /** `clean` gives the new bytes of a body that held a secret. */
  bodies(clean: (bytes: Buffer) => Buffer | undefined): void {
    for (const table of RESPONSE_TABLES) {
      for (const { id } of db.walk<{ id: number }>(`SELECT id FROM ${table} WHERE body NOT NULL`)) {
        const original = responses.original(id, table);
        const [body, snapshot] = [original?.body, original?.snapshot].map((bytes) => bytes && clean(bytes));
        if (snapshot) db.run(`UPDATE ${table} SET snapshot = ? WHERE id = ?`, pack(snapshot).bytes, id);
        if (!body || !original?.body) continue;
        db.run(`UPDATE ${table} SET coding = 'br', body = ? WHERE id = ?`, pack(body).bytes, id);
        db.run(
          'UPDATE addresses SET content = ? WHERE id = ? AND content = ?',
          contentOf(body),
          id,
          contentOf(original.body),
        );
      }
    }
  },

  /** A file's name holds only a digest of its query, so it stays. */
  texts(hide: (text: string) => string): void {
    db.connection.function('hide', (text) => (typeof text === 'string' ? hide(text) : text));
    const columns = db.all<{ owner: string; name: string }>(
      `SELECT t.name AS owner, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
       WHERE t.schema = 'main' AND t.type = 'table' AND c.type = 'TEXT' AND c.name NOT IN ('path', 'caselessPath') AND t.name NOT LIKE 'sqlite%'`,
    );
    for (const { owner, name } of columns) {
      db.run(`UPDATE OR IGNORE "${owner}" SET "${name}" = hide("${name}") WHERE "${name}" <> hide("${name}")`);
    }
  },

  markFileCleaned(id: number, bytes: number, checksum: number): void {
    const sql =
      "UPDATE addresses SET content = iif(content = bytes || ':' || checksum, ?, content), bytes = ?, checksum = ? WHERE id = ?";
    db.run(sql, `${bytes}:${checksum}`, bytes, checksum, id);
  },

  /** Freed pages and the log still hold what was taken out. */
  freeSpace: (): void => db.exec('COMMIT; VACUUM; PRAGMA wal_checkpoint(TRUNCATE); BEGIN'),
});
