import { HTML, PDF, XHTML } from '../../../app/rules/type-names.ts';
import { changeRow } from './change-row.ts';
import type { Database } from './database.ts';
import type { AddressRow, FileName, FileSize, SavedRow } from './rows.ts';

/** What a row says once it no longer has a file. */
export const NO_FILE = {
  path: null,
  caselessPath: null,
  displaced: 0,
  bytes: 0,
  checksum: null,
  renamed: 0,
  gone: 0,
} as const;

const SAVED = "category = 'saved' AND path IS NOT NULL";
/** What a reader may look for: pages, and the downloads that they link to. */
const READABLE = `${SAVED} AND (type IN ('${HTML}', '${XHTML}', '${PDF}') OR use = 'page')`;
const NAMED = 'SELECT id FROM addresses WHERE caselessPath = ?';

type Listed = Pick<SavedRow, 'id' | 'path' | 'title' | 'url' | 'fileName'>;

/** The files in the folder, by name. Paths that are looked up are caseless ones. */
export class Files {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  all(): Iterable<SavedRow> {
    return this.#db.walk(`SELECT * FROM addresses WHERE ${SAVED}`);
  }

  paths(): Iterable<Pick<SavedRow, 'id' | 'path'>> {
    return this.#db.walk(`SELECT id, path FROM addresses WHERE ${SAVED}`);
  }

  /** Nearest to the start first. */
  readable(): Iterable<Listed> {
    return this.#db.iterate(
      `SELECT id, path, title, url, fileName FROM addresses WHERE ${READABLE} ORDER BY depth, id`,
    );
  }

  /** A stamp changes whenever the file's text or name may have. */
  readableStamps(): Iterable<{ id: number; stamp: string }> {
    return this.#db.walk(`SELECT id, concat_ws(' ', capture, path) AS stamp FROM addresses WHERE ${READABLE}`);
  }

  /** The ids of some of an origin's pages, spread over the whole copy. */
  samplePages(origin: string, count: number): number[] {
    const sql = `SELECT id FROM addresses WHERE category = 'saved' AND type IN ('${HTML}', '${XHTML}') AND origin = ?`;
    return this.#db.column(`${sql} ORDER BY id * 2654435761 % 4294967296 LIMIT ?`, origin, count);
  }

  /** What the files behind hyperlinks take, by origin. */
  linkedBytes(): { origin: string; bytes: number }[] {
    const isLinked = "(use = 'page' OR (use = 'asset' AND source = 'redirect'))";
    return this.#db.all(
      `SELECT origin, sum(bytes) AS bytes FROM addresses WHERE ${SAVED} AND ${isLinked} GROUP BY origin`,
    );
  }

  named(fileName: string): Iterable<Pick<SavedRow, 'id' | 'path'>> {
    return this.#db.walk(`SELECT id, path FROM addresses WHERE ${SAVED} AND fileName = ?`, fileName);
  }

  /** The small pages that have a title which at least this many have. */
  namesakes(least: number): SavedRow[] {
    const small = `${SAVED} AND type = '${HTML}' AND bytes < 65536 AND override IS NULL`;
    const titles = `SELECT coalesce(title, '') FROM addresses WHERE ${small} GROUP BY title HAVING count(*) >= ?`;
    return this.#db.all(
      `SELECT * FROM addresses WHERE ${small} AND coalesce(title, '') IN (${titles}) LIMIT 20000`,
      least,
    );
  }

  byName(count: number): SavedRow[] {
    return this.#db.all('SELECT * FROM addresses WHERE caselessPath IS NOT NULL ORDER BY caselessPath LIMIT ?', count);
  }

  newest(count: number): Pick<SavedRow, 'id' | 'path' | 'bytes'>[] {
    return this.#db.all(`SELECT id, path, bytes FROM addresses WHERE ${SAVED} ORDER BY id DESC LIMIT ?`, count);
  }

  gone(): AddressRow[] {
    return this.#db.all("SELECT * FROM addresses WHERE category = 'saved' AND gone");
  }

  displaced(): Iterable<AddressRow> {
    return this.#db.walk("SELECT * FROM addresses INDEXED BY displacements WHERE displaced = 1 AND state = 'saved'");
  }

  lastFetchedAt(): number | undefined {
    return this.#db.value<number>(`SELECT max(fetchedAt) FROM addresses WHERE ${SAVED}`) ?? undefined;
  }

  at(path: string): SavedRow | undefined {
    return this.#db.get('SELECT * FROM addresses WHERE caselessPath = ?', path);
  }

  idsAt(path: string): number[] {
    return this.#db.column(NAMED, path);
  }

  /** The file of this name, and a few in a folder of this name. */
  idsAtOrBelow(path: string): number[] {
    const sql = `${NAMED} UNION ALL SELECT id FROM addresses WHERE caselessPath > ? AND caselessPath < ? LIMIT 9`;
    return this.#db.column(sql, path, `${path}/`, `${path}0`);
  }

  anyIn(folder: string): SavedRow | undefined {
    return this.#db.get(
      'SELECT * FROM addresses WHERE caselessPath > ? AND caselessPath < ? LIMIT 1',
      `${folder}/`,
      `${folder}0`,
    );
  }

  allIn(folder: string): SavedRow[] {
    return this.#db.all(
      'SELECT * FROM addresses WHERE caselessPath > ? AND caselessPath < ?',
      `${folder}/`,
      `${folder}0`,
    );
  }

  markNamed(row: AddressRow, name: FileName): void {
    changeRow(this.#db, row, name);
  }

  markWritten(row: AddressRow, size: FileSize): void {
    changeRow(this.#db, row, size);
  }
}
