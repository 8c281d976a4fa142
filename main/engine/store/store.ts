import { rmSync, statSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { Refusal } from '../../../app/errors.ts';
import { Addresses } from './addresses.ts';
import { Captures } from './captures.ts';
import { Database } from './database.ts';
import { Documents } from './documents.ts';
import { damagedStore, explainFault } from './faults.ts';
import { Files } from './files.ts';
import { History } from './history.ts';
import { Keys } from './keys.ts';
import { Ledger } from './ledger/ledger.ts';
import { lockProject } from './lock.ts';
import { formatOf, migrate } from './migrations.ts';
import { offersTable } from './offers.ts';
import { isWritable, privatePath } from './private-path.ts';
import { Queue } from './queue.ts';
import { readOnlyLocation } from './read-only.ts';
import { FORMAT_VERSION, SCHEMA } from './schema.ts';
import { Scripts } from './scripts.ts';
import { scrubber } from './scrub.ts';
import { Sitemaps } from './sitemaps.ts';
import { cardsTable, type MetaTable, metaTable, robotsTable } from './small-tables.ts';

/** Larger stores are not checked on opening, which would delay their first request. */
const QUICK_CHECK_BYTES = 32 * 2 ** 20;

const storePath = (dir: string): string => privatePath(dir, 'store.db');

export const tooNew = (dir: string): Refusal =>
  new Refusal('project-too-new', `${dir} was made by a newer Sitefold. Upgrade Sitefold to open it.`);

function connect(dir: string, readOnly: boolean, location: string | URL = storePath(dir)): Database {
  const bytes = statSync(storePath(dir), { throwIfNoEntry: false })?.size;
  if (!bytes) throw damagedStore(dir, 'it is missing or empty');
  let db: Database | undefined;
  try {
    db = new Database(new DatabaseSync(location, { readOnly, timeout: 5000 }));
    const format = formatOf(db);
    if (format > FORMAT_VERSION) throw tooNew(dir);
    if (format < 1) throw damagedStore(dir, 'it is not a Sitefold store');
    if (readOnly) return db;
    if (bytes < QUICK_CHECK_BYTES && db.value('PRAGMA quick_check(1)') !== 'ok') {
      throw damagedStore(dir, 'it fails its integrity check');
    }
    if (format < FORMAT_VERSION) migrate(db);
    db.exec('PRAGMA synchronous = NORMAL; PRAGMA cache_size = -48000; PRAGMA wal_autocheckpoint = 4000; BEGIN');
    return db;
  } catch (error) {
    db?.connection.close();
    throw explainFault(error, dir);
  }
}

/** A project's SQLite file, as tables of named questions and transitions. A writer is always inside a transaction. */
export class Store {
  readonly meta: MetaTable;
  readonly addresses: Addresses;
  readonly keys: Keys;
  readonly queue: Queue;
  readonly files: Files;
  readonly documents: Documents;
  readonly captures: Captures;
  readonly offers: ReturnType<typeof offersTable>;
  readonly history: History;
  readonly sitemaps: Sitemaps;
  readonly robots: ReturnType<typeof robotsTable>;
  readonly cards: ReturnType<typeof cardsTable>;
  readonly scripts: Scripts;
  readonly ledger: Ledger;
  readonly scrub: ReturnType<typeof scrubber>;
  readonly #db: Database;

  private constructor(db: Database) {
    this.#db = db;
    this.meta = metaTable(db);
    this.addresses = new Addresses(db);
    this.keys = new Keys(db, this.addresses);
    this.queue = new Queue(db);
    this.files = new Files(db);
    this.documents = new Documents(db);
    this.captures = new Captures(db);
    this.offers = offersTable(db);
    this.history = new History(db);
    this.sitemaps = new Sitemaps(db);
    this.robots = robotsTable(db);
    this.cards = cardsTable(db);
    this.scripts = new Scripts(db);
    this.ledger = new Ledger(db, this.addresses, this.meta);
    this.scrub = scrubber(db, this.captures);
  }

  static create(dir: string): void {
    for (const suffix of ['', '-wal', '-shm']) rmSync(storePath(dir) + suffix, { force: true });
    using db = new DatabaseSync(storePath(dir));
    db.exec(`PRAGMA synchronous = OFF; PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;
      BEGIN; ${SCHEMA} PRAGMA user_version = ${FORMAT_VERSION}; COMMIT;`);
  }

  /** Opens the store for reading, which is fine beside a running copy. */
  static read(dir: string): Store {
    if (!isWritable(dir))
      return new Store(
        connect(
          dir,
          true,
          readOnlyLocation(storePath(dir), (copy) => connect(dir, false, copy).connection.close()),
        ),
      );
    const db = connect(dir, true);
    if (formatOf(db) === FORMAT_VERSION) return new Store(db);
    db.connection.close();
    const unlock = lockProject(dir);
    try {
      Store.write(dir).close();
    } finally {
      unlock();
    }
    return new Store(connect(dir, true));
  }

  /** Opens the store for the one run that holds the project's lock. */
  static write(dir: string): Store {
    return new Store(connect(dir, false));
  }

  /** From now on a reader sees the store as it is, whatever another process begins meanwhile. */
  freeze(): void {
    this.#db.exec('BEGIN');
  }

  commit(): void {
    this.#db.exec('COMMIT; BEGIN');
  }

  rollBack(): void {
    this.#db.exec(this.#db.connection.isTransaction ? 'ROLLBACK; BEGIN' : 'BEGIN');
    this.history.reload();
  }

  /** Closing drops whatever is not committed. */
  close(): void {
    this.#db.connection.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
