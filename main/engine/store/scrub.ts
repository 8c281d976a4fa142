import type { Captures } from './captures.ts';
import type { Database } from './database.ts';
import { digestOf, type Headers, pack } from './originals.ts';

/** Takes secrets out of all that a store holds. */
export const scrubber = (db: Database, captures: Captures) => ({
  headers(clean: (headers: Headers) => Headers): void {
    db.connection.function('clean', (headers) => JSON.stringify(clean(JSON.parse(String(headers)))));
    db.exec('UPDATE captures SET headers = clean(headers)');
  },

  /** `clean` gives the new bytes of a body that held a secret, and `cleanFile` has written those of an archived file. */
  bodies(clean: (bytes: Buffer) => Buffer | undefined, cleanFile: (file: string) => Buffer | undefined): void {
    for (const { id, file } of db.walk<{ id: number; file: string | null }>('SELECT id, file FROM bodies WHERE true')) {
      const stored = captures.unpacked(id);
      const bytes = stored ? clean(stored) : file && cleanFile(file);
      if (!bytes) continue;
      const { hash, size, checksum } = digestOf(bytes);
      db.run('UPDATE bodies SET hash = NULL, size = ?, checksum = ? WHERE id = ?', size, checksum, id);
      db.run('UPDATE OR IGNORE bodies SET hash = unhex(?) WHERE id = ?', hash, id);
      if (stored) db.run("UPDATE bodies SET coding = 'br', bytes = ? WHERE id = ?", pack(bytes).bytes, id);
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
    db.run('UPDATE addresses SET bytes = ?, checksum = ? WHERE id = ?', bytes, checksum, id);
    const sql = 'UPDATE bodies SET hash = NULL, size = ?, checksum = ? WHERE id = ? AND coding IS NULL';
    db.run(sql, bytes, checksum, captures.bodyShownAt(id) ?? 0);
  },

  /** Freed pages and the log still hold what was taken out. */
  freeSpace: (): void => db.exec('COMMIT; VACUUM; PRAGMA wal_checkpoint(TRUNCATE); BEGIN'),
});
