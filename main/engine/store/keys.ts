import type { Address, UrlKey } from '../../../app/rules/url-key.ts';
import type { Addresses } from './addresses.ts';
import { changeRow } from './change-row.ts';
import type { Database } from './database.ts';
import { rankOf } from './queue.ts';
import { type AddressRow, leadsOn } from './rows.ts';

/** After this many addresses of one key have failed, the others are not tried. */
const MOST_TRIES = 3;

/** A redirect within its own key leads nowhere. */
const BEST = `
  WITH members AS (SELECT * FROM addresses WHERE key = ?1 AND folded = 0 UNION ALL SELECT * FROM addresses WHERE key = ?1 AND folded = 1)
  SELECT * FROM members member ORDER BY CASE
    WHEN state = 'saved' THEN gone
    WHEN state IN ('redirected', 'twin') THEN iif((SELECT key FROM addresses WHERE id = member.redirectTo) = ?1, 7, 2)
    WHEN state = 'waiting' THEN iif((SELECT count(*) FROM members WHERE state IN ('failed', 'rejected')) < ${MOST_TRIES}, 3, 5)
    WHEN state IN ('failed', 'rejected') THEN 4
    ELSE 6 END, id LIMIT 1`;

export interface Election {
  leader?: AddressRow;
  former?: AddressRow;
}

/** The groups of addresses that share a key. */
export class Keys {
  readonly #db: Database;
  readonly #addresses: Addresses;

  constructor(db: Database, addresses: Addresses) {
    this.#db = db;
    this.#addresses = addresses;
  }

  hasVariants(key: UrlKey): boolean {
    return this.#db.has('SELECT 1 FROM addresses WHERE key = ? AND folded = 1', key);
  }

  /** Whether a further address of this key could still get its turn. */
  hasTriesLeft(key: UrlKey): boolean {
    return !this.#db.has(`SELECT 1 FROM addresses WHERE key = ? AND folded = 1 LIMIT 1 OFFSET ${MOST_TRIES}`, key);
  }

  /** The address of this key that was met last. */
  newestVariant(key: UrlKey): Address | undefined {
    return this.#db.value(
      "SELECT url FROM addresses WHERE key = ? AND folded = 1 AND state = 'waiting' ORDER BY id DESC LIMIT 1",
      key,
    );
  }

  anyHolds(text: string): boolean {
    return this.#db.has('SELECT 1 FROM addresses WHERE folded = 0 AND instr(key, ?)', text);
  }

  /** The newest first. */
  savedPages(origin: string): Pick<AddressRow, 'id' | 'key'>[] {
    return this.#db.all(
      "SELECT id, key FROM addresses WHERE category = 'saved' AND use = 'page' AND origin = ? ORDER BY id DESC",
      origin,
    );
  }

  /** The ids of some of the addresses that were folded after this one. */
  foldedAfter(id: number): number[] {
    return this.#db.column("SELECT id FROM addresses WHERE category = 'folded' AND id > ? ORDER BY id LIMIT 1000", id);
  }

  /** Chooses the address that stands for a key: a saved one, else the first still to be tried. Files are the caller's to move. */
  elect(key: UrlKey): Election {
    const leader = this.#db.get<AddressRow>(BEST, key);
    if (!leader?.folded) return { leader };
    const former = this.#addresses.leader(key);
    const wasQueued = (former?.queued ?? 0) > 0 && former?.state !== 'waiting';
    if (former) changeRow(this.#db, former, { folded: 1, queued: 0 });
    const state = leadsOn(leader) && this.#addresses.byId(leader.redirectTo)?.key === key ? 'waiting' : leader.state;
    changeRow(this.#db, leader, { folded: 0, state, queued: state === 'waiting' || wasQueued ? rankOf(leader) : 0 });
    return { leader, former };
  }

  /** Gives every address its new key and every key one leader. Yields each saved row whose file is to lose its name. */
  *rekey(keyOf: (url: Address) => UrlKey): Generator<AddressRow> {
    const db = this.#db;
    db.exec('CREATE TEMP TABLE IF NOT EXISTS touched (id INTEGER PRIMARY KEY, key TEXT UNIQUE); DELETE FROM touched');
    for (const { id, url, key } of db.walk<AddressRow>('SELECT id, url, key FROM addresses WHERE true')) {
      const next = keyOf(url);
      if (next === key) continue;
      const row = this.#addresses.byId(id) as AddressRow;
      // Every changed row steps down first, since two leaders of one key cannot exist even for a moment.
      changeRow(db, row, { key: next, folded: 1, queued: 0 });
      if (row.state === 'saved') yield row;
      db.run('INSERT OR IGNORE INTO touched (key) VALUES (?), (?)', key, next);
    }
    db.exec(`INSERT OR IGNORE INTO touched (key) SELECT key FROM addresses variant
      WHERE folded = 1 AND NOT EXISTS (SELECT 1 FROM addresses WHERE key = variant.key AND folded = 0)`);
    for (const { key } of db.walk<AddressRow>('SELECT id, key FROM touched WHERE true')) {
      const { leader, former } = this.elect(key);
      if (former?.state === 'saved') yield former;
      if (leader?.state === 'saved' && leader.path === null) yield leader;
    }
  }
}
