import { rmSync, statSync } from 'node:fs';
import { DatabaseSync, type StatementSync } from 'node:sqlite';
import { Refusal } from '../../../app/errors.ts';
import type { Card, Counts } from '../../../app/progress.ts';
import type { UrlKey } from '../../../app/rules/url-key.ts';
import { damagedStore, explainFault } from './faults.ts';
import { privatePath } from './private-path.ts';
import type { AddressRow, Meta } from './rows.ts';
import { FORMAT_VERSION, SCHEMA } from './schema.ts';

export type SqlValue = string | number | Uint8Array | null;

interface Prepared {
  statement: StatementSync;
  toRow(values: SqlValue[]): unknown;
}

interface Tally {
  shelf: string;
  count: number;
  queued: number;
  pages: number;
  renamed: number;
  bytes: number;
}

/** A chain of redirects and folded addresses longer than this leads nowhere. */
export const LONGEST_CHAIN = 64;
/** Larger stores are not checked on opening, which would delay their first request. */
const QUICK_CHECK_BYTES = 32 * 2 ** 20;
const BATCH_ROWS = 2000;

const storePath = (dir: string): string => privatePath(dir, 'store.db');

/** A connection to a project's SQLite file. A writing one is always inside a transaction. */
export class Store {
  readonly db: DatabaseSync;
  readonly #prepared = new Map<string, Prepared>();

  private constructor(db: DatabaseSync) {
    this.db = db;
  }

  static create(dir: string): void {
    for (const suffix of ['', '-wal', '-shm']) rmSync(storePath(dir) + suffix, { force: true });
    using db = new DatabaseSync(storePath(dir));
    db.exec(`PRAGMA synchronous = OFF; PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;
      BEGIN; ${SCHEMA} PRAGMA user_version = ${FORMAT_VERSION}; COMMIT;`);
  }

  /** Opens the store for reading, which is fine beside a running copy. */
  static read(dir: string): Store {
    return Store.#open(dir, true, () => {});
  }

  /** Opens the store for the one run that holds the project's lock. */
  static write(dir: string): Store {
    return Store.#open(dir, false, (store, bytes) => {
      const verdict = bytes < QUICK_CHECK_BYTES ? store.value<string>('PRAGMA quick_check(1)') : 'ok';
      if (verdict !== 'ok') throw damagedStore(dir, 'it fails its integrity check');
      store.db.exec('PRAGMA synchronous = NORMAL; PRAGMA cache_size = -48000; PRAGMA wal_autocheckpoint = 4000; BEGIN');
    });
  }

  static #open(dir: string, readOnly: boolean, setUp: (store: Store, bytes: number) => void): Store {
    const bytes = statSync(storePath(dir), { throwIfNoEntry: false })?.size;
    if (!bytes) throw damagedStore(dir, 'it is missing or empty');
    let store: Store | undefined;
    try {
      store = new Store(new DatabaseSync(storePath(dir), { readOnly, timeout: 5000 }));
      const version = store.value<number>('PRAGMA user_version') ?? 0;
      if (version > FORMAT_VERSION) throw tooNew(dir);
      if (version < 1) throw damagedStore(dir, 'it is not a Sitefold store');
      setUp(store, bytes);
      return store;
    } catch (error) {
      store?.close();
      throw explainFault(error, dir);
    }
  }

  /** Closing drops whatever is not committed. */
  close(): void {
    this.db.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  commit(): void {
    this.db.exec('COMMIT; BEGIN');
  }

  rollBack(): void {
    this.db.exec(this.db.isTransaction ? 'ROLLBACK; BEGIN' : 'BEGIN');
  }

  /** Returns the id of the last inserted row. */
  run(sql: string, ...values: SqlValue[]): number {
    return Number(this.#prepare(sql).statement.run(...values).lastInsertRowid);
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    const { statement, toRow } = this.#prepare(sql);
    const found = statement.get(...values) as SqlValue[] | undefined;
    return found && (toRow(found) as Row);
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    const { statement, toRow } = this.#prepare(sql);
    return (statement.all(...values) as unknown as SqlValue[][]).map(toRow) as Row[];
  }

  *iterate<Row>(sql: string, ...values: SqlValue[]): Generator<Row> {
    const { statement, toRow } = this.#prepare(sql);
    for (const found of statement.iterate(...values)) yield toRow(found as unknown as SqlValue[]) as Row;
  }

  /** The first column of the first row. */
  value<Value extends SqlValue>(sql: string, ...values: SqlValue[]): Value | undefined {
    return (this.#prepare(sql).statement.get(...values) as Value[] | undefined)?.[0];
  }

  /** The first column of every row. */
  column<Value extends SqlValue>(sql: string, ...values: SqlValue[]): Value[] {
    return (this.#prepare(sql).statement.all(...values) as unknown as [Value][]).map(([value]) => value);
  }

  /** Walks the rows of `SELECT ... WHERE ...` by id, a batch at a time, so the caller may change and commit them. */
  *walk<Row extends { id: number }>(select: string, ...values: SqlValue[]): Generator<Row> {
    for (let after: number | undefined = 0; after !== undefined; ) {
      const rows: Row[] = this.all(`${select} AND id > ? ORDER BY id LIMIT ${BATCH_ROWS}`, ...values, after);
      after = rows[BATCH_ROWS - 1]?.id;
      yield* rows;
    }
  }

  meta<Name extends keyof Meta>(name: Name): Meta[Name] | undefined {
    const text = this.value<string>('SELECT value FROM meta WHERE name = ?', name);
    return text === undefined ? undefined : JSON.parse(text);
  }

  setMeta<Name extends keyof Meta>(name: Name, value: Meta[Name] | undefined): void {
    if (value === undefined) this.run('DELETE FROM meta WHERE name = ?', name);
    else this.run('INSERT OR REPLACE INTO meta VALUES (?, ?)', name, JSON.stringify(value));
  }

  counts(): Counts {
    const tallies = this.all<Tally>('SELECT * FROM tallies');
    const on = (shelf: string, field: Exclude<keyof Tally, 'shelf'> = 'count'): number =>
      tallies.find((tally) => tally.shelf === shelf)?.[field] ?? 0;
    return {
      saved: on('saved'),
      pages: on('saved', 'pages'),
      bytes: on('saved', 'bytes'),
      waiting: tallies.reduce((sum, tally) => sum + tally.queued, 0),
      duplicates: on('folded'),
      rejected: on('rejected'),
      renamed: on('saved', 'renamed'),
      sitemapDrops: on('dropped'),
      skipped: on('skipped'),
      failed: on('failed'),
      broken: on('broken'),
    };
  }

  cards(): Card[] {
    return this.column<string>('SELECT card FROM cards WHERE NOT dismissed ORDER BY rowid').map((card) =>
      JSON.parse(card),
    );
  }

  address(id: number): AddressRow | undefined {
    return this.get('SELECT * FROM addresses WHERE id = ?', id);
  }

  leader(key: UrlKey): AddressRow | undefined {
    return this.get('SELECT * FROM addresses WHERE key = ? AND folded = 0', key);
  }

  /** The row that answers for this one, through folding, redirects and twins. */
  destination(row: AddressRow): AddressRow {
    let current = row;
    for (let step = 0; step < LONGEST_CHAIN; step++) {
      const leadsOn = current.state === 'redirected' || current.state === 'twin';
      const next = current.folded ? this.leader(current.key) : leadsOn && this.address(current.redirectTo ?? 0);
      if (!next) break;
      current = next;
    }
    return current;
  }

  #prepare(sql: string): Prepared {
    let prepared = this.#prepared.get(sql);
    if (!prepared) {
      // The binding makes objects several times more slowly than arrays.
      const statement = this.db.prepare(sql);
      statement.setReturnArrays(true);
      const names = statement.columns().map(({ name }) => name);
      const blank = JSON.parse(JSON.stringify(Object.fromEntries(names.map((name) => [name, null]))));
      const toRow = (values: SqlValue[]): unknown => {
        const row = { ...blank };
        for (let at = 0; at < names.length; at++) if (values[at] !== null) row[names[at] as string] = values[at];
        return row;
      };
      prepared = { statement, toRow };
      this.#prepared.set(sql, prepared);
    }
    return prepared;
  }
}

export const tooNew = (dir: string): Refusal =>
  new Refusal('project-too-new', `${dir} was made by a newer Sitefold. Upgrade Sitefold to open it.`);
