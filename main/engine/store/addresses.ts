import type { Failure, Reason } from '../../../app/reasons.ts';
import type { Address, UrlKey } from '../../../app/rules/url-key.ts';
import { changeRow } from './change-row.ts';
import type { Database } from './database.ts';
import { NO_FILE } from './files.ts';
import { rankOf } from './queue.ts';
import {
  type AddressRow,
  type FileName,
  type FileSize,
  isView,
  leadsOn,
  originOf,
  type ResponseFacts,
  type Sighting,
} from './rows.ts';

/** A chain of redirects and folded addresses longer than this leads nowhere. */
export const LONGEST_CHAIN = 64;

/** Why an address is left out. */
export type Verdict = { reason: Reason; rule?: string };

const ROWS = 'SELECT * FROM addresses';
const INSERT = `INSERT OR FAIL INTO addresses
  (origin, url, key, folded, queued, state, reason, rule, use, source, referrer, depth, hops)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;
const SETTLED = { queued: 0, reason: null, detail: null, rule: null, gone: 0, redirectTo: null } as const;

/** Every address ever met, and what became of it. */
export class Addresses {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  byId(id: number | null | undefined): AddressRow | undefined {
    return this.#db.get(`${ROWS} WHERE id = ?`, id ?? 0);
  }

  leader(key: UrlKey): AddressRow | undefined {
    return this.#db.get(`${ROWS} WHERE key = ? AND folded = 0`, key);
  }

  /** The row of exactly this address. */
  exact(key: UrlKey, url: Address, leader = this.leader(key)): AddressRow | undefined {
    if (!leader || leader.url === url) return leader;
    return this.#db.get(`${ROWS} WHERE key = ? AND url = ? AND folded = 1`, key, url);
  }

  /** The row that answers for this one, through folding, redirects, twins and views. */
  destination(row: AddressRow): AddressRow {
    let current = row;
    for (let step = 0; step < LONGEST_CHAIN; step++) {
      const next = current.folded
        ? this.leader(current.key)
        : (leadsOn(current) || isView(current)) && this.byId(current.redirectTo);
      if (!next) break;
      current = next;
    }
    return current;
  }

  /** The page that a stylesheet or a script belongs to, through any imports between them. */
  pageBehind(row: AddressRow): AddressRow | undefined {
    let page: AddressRow | undefined = row;
    for (let hop = 0; page && page.type !== 'text/html'; hop++) page = hop < 8 ? this.byId(page.referrer) : undefined;
    return page;
  }

  answeredAt(id: number | null): Address | undefined {
    return this.#db.value('SELECT coalesce(askedUrl, url) FROM addresses WHERE id = ?', id);
  }

  lastId(): number {
    return this.#db.value<number>('SELECT max(id) FROM addresses') ?? 0;
  }

  /** The newest rows, as far back as this document was the first to link to them. */
  justFoundBy(id: number): AddressRow[] {
    const before = 'SELECT coalesce((SELECT id FROM addresses WHERE referrer IS NOT ?1 ORDER BY id DESC LIMIT 1), 0)';
    return this.#db.all(`${ROWS} WHERE id > (${before})`, id);
  }

  starts(): Iterable<AddressRow> {
    return this.#db.walk(`${ROWS} WHERE source = 'start'`);
  }

  roots(): Address[] {
    return this.#db.column("SELECT root FROM addresses WHERE source = 'start' AND root NOT NULL ORDER BY id");
  }

  /** Each row is read as its turn comes, so the caller may change any of them meanwhile. */
  *withReason(
    category: 'saved' | 'skipped' | 'rejected' | 'failed',
    reasons?: readonly Reason[],
  ): Generator<AddressRow> {
    const select =
      'SELECT id FROM addresses WHERE category = ?1 AND (?2 IS NULL OR reason IN (SELECT value FROM json_each(?2)))';
    for (const { id } of this.#db.walk<AddressRow>(select, category, reasons ? JSON.stringify(reasons) : null)) {
      yield this.byId(id) as AddressRow;
    }
  }

  *waiting(): Generator<AddressRow> {
    for (const { id } of this.#db.walk<AddressRow>("SELECT id FROM addresses WHERE state = 'waiting'")) {
      yield this.byId(id) as AddressRow;
    }
  }

  leadingOn(state: 'redirected' | 'twin', to: number | null = null): Iterable<AddressRow> {
    return this.#db.walk(
      `${ROWS} WHERE category = 'unlisted' AND state = ?1 AND (?2 IS NULL OR redirectTo = ?2)`,
      state,
      to,
    );
  }

  /** Addresses that were answered under another's name. */
  aliases(): Iterable<AddressRow> {
    return this.#db.walk(`${ROWS} WHERE (folded OR state = 'twin' OR askedUrl != url)`);
  }

  /** A new address is queued, unless it is left out or `folded` into its key's leader. */
  insert(url: Address, key: UrlKey, sighting: Sighting, isFolded: boolean, verdict?: Verdict): AddressRow {
    const { use, source, referrer, depth, hops } = sighting;
    const [origin, folded] = [originOf(url), isFolded ? 1 : 0] as const;
    const [state, reason, rule] = [
      verdict ? 'skipped' : 'waiting',
      verdict?.reason ?? null,
      verdict?.rule ?? null,
    ] as const;
    const queued = verdict || folded ? 0 : rankOf(sighting);
    const id = this.#db.run(
      INSERT,
      origin,
      url,
      key,
      folded,
      queued,
      state,
      reason,
      rule,
      use,
      source,
      referrer,
      depth,
      hops,
    );
    // biome-ignore format: a line for each group of columns, in the table's order
    return {
      id, url, key, origin, folded, queued, state, reason, detail: null, rule,
      use, source, referrer, depth, hops, override: null, root: null, askedUrl: null, redirectTo: null,
      status: null, declared: null, type: null, firstBytes: null, renamed: 0, fileName: null,
      path: null, caselessPath: null, displaced: 0, bytes: 0, checksum: null,
      capture: null, title: null, fetchedAt: null, gone: 0,
    };
  }

  markSighted(row: AddressRow, sighting: Partial<Sighting>): void {
    changeRow(this.#db, row, sighting);
  }

  /** The user's leave to ask for an address that may act is spent. */
  markActed(row: AddressRow): void {
    changeRow(this.#db, row, { override: null });
  }

  markRoot(row: AddressRow, root: Address): void {
    changeRow(this.#db, row, { root });
  }

  markSaved(
    row: AddressRow,
    capture: number,
    response: ResponseFacts,
    file: FileName & FileSize,
    trouble?: Failure,
  ): void {
    const ending = { ...SETTLED, reason: trouble?.reason ?? null, detail: trouble?.detail ?? null };
    changeRow(this.#db, row, response, file, ending, { state: 'saved', capture });
  }

  /** `reason` is what is still amiss with it. */
  markUnchanged(row: AddressRow, reason: Reason | null): void {
    changeRow(this.#db, row, { ...SETTLED, reason });
  }

  /** A saved file stays when its address is gone from the site, or `movedTo` another. */
  markGone(row: AddressRow, gone: boolean, movedTo: number | null = null): void {
    changeRow(this.#db, row, { queued: 0, gone: gone ? 1 : 0, redirectTo: movedTo });
  }

  markRedirected(
    row: AddressRow,
    to: number | null,
    capture: number | null,
    response: Partial<ResponseFacts> = {},
  ): void {
    const ending = { ...SETTLED, state: 'redirected', redirectTo: to, capture, type: null } as const;
    changeRow(this.#db, row, NO_FILE, ending, response);
  }

  markBounce(row: AddressRow, to: number, status: number): void {
    changeRow(this.#db, row, {
      state: 'redirected',
      redirectTo: to,
      queued: 0,
      status,
      override: row.override ?? 'bounce',
    });
  }

  markTwin(row: AddressRow, of: number, response: Partial<ResponseFacts> = {}): void {
    changeRow(this.#db, row, response, NO_FILE, { ...SETTLED, state: 'twin', redirectTo: of, capture: null });
  }

  /** A request brought no file. `response` is the evidence, where its bytes decided. */
  markUnsaved(
    row: AddressRow,
    state: 'skipped' | 'rejected' | 'failed',
    { reason, rule, status, detail }: Failure & Verdict,
    response: Partial<ResponseFacts> = {},
  ): void {
    const ending = {
      queued: 0,
      capture: null,
      redirectTo: null,
      state,
      reason,
      rule: rule ?? null,
      status: status ?? null,
      detail: detail ?? null,
    };
    changeRow(this.#db, row, NO_FILE, ending, response);
  }

  markViewOf(row: AddressRow, page: number | null): void {
    changeRow(this.#db, row, { redirectTo: page });
  }

  /** Between two versions, while its file is leaving the folder. */
  markVacated(row: AddressRow): void {
    changeRow(this.#db, row, { capture: null });
  }

  /** Says what is amiss with a saved row, or with null that nothing is. */
  markAmiss(row: AddressRow, reason: Reason | null, override?: 'keep'): void {
    changeRow(this.#db, row, { reason, override });
  }

  markSkipped(row: AddressRow, { reason, rule }: Verdict): void {
    const override = reason === 'by-user' ? 'skip' : undefined;
    changeRow(this.#db, row, { state: 'skipped', queued: 0, reason, rule: rule ?? null, override });
  }
}
