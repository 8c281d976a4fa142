import type { GapGroup, LedgerPage, LedgerQuery, LedgerRows, LedgerTab, Verification } from '../../../../app/ledger.ts';
import type { Counts } from '../../../../app/progress.ts';
import type { Settings } from '../../../../app/project.ts';
import { type Address, type KeyMaker, keyMaker } from '../../../../app/rules/url-key.ts';
import type { Addresses } from '../addresses.ts';
import type { Database } from '../database.ts';
import type { AddressRow } from '../rows.ts';
import type { MetaTable } from '../small-tables.ts';
import { foldedWithout, leftOutByDecision } from './decisions.ts';
import { duplicateRows, variantsOf } from './duplicates.ts';
import { ledgerGaps, realGaps, uncheckedGaps } from './gaps.ts';
import { matching } from './matching.ts';
import { idsInOrder, queryOf, type TabQuery } from './tabs.ts';

const BATCH_ROWS = 1000;
const REMEMBERED_ANSWERS = 4;
/** While a copy runs, a costly answer is reused for this many times as long as it took. */
const PATIENCE = 4;

const IS_FILE = "state IN ('saved', 'waiting')";
/** Addresses that have a file or are due one, their own or their leader's. */
const HAS_FILE = `${IS_FILE} AND (folded = 0 OR EXISTS (SELECT 1 FROM addresses WHERE key = a.key AND folded = 0 AND ${IS_FILE}))`;
const RULED_OUT = "state = 'skipped' AND reason IN ('out-of-scope', 'filter', 'depth', 'clutter') AND status IS NULL";

type Tally = { category: string } & Record<'count' | 'queued' | 'pages' | 'renamed' | 'bytes', number>;
type Previewed = Pick<AddressRow, 'url' | 'state' | 'use' | 'source' | 'depth' | 'hops' | 'override'>;

/** The store as the user sees it: counts, tabs and gaps. It only reads. */
export class Ledger {
  readonly #db: Database;
  readonly #addresses: Addresses;
  readonly #meta: MetaTable;
  readonly #answers = new Map<string, { value: unknown; version?: number; staleAt: number }>();

  constructor(db: Database, addresses: Addresses, meta: MetaTable) {
    this.#db = db;
    this.#addresses = addresses;
    this.#meta = meta;
  }

  counts(): Counts {
    const tallies = this.#db.all<Tally>('SELECT * FROM tallies');
    const on = (category: string, field: Exclude<keyof Tally, 'category'> = 'count'): number =>
      tallies.find((tally) => tally.category === category)?.[field] ?? 0;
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

  /** With those that were read for their links and not saved. */
  pagesRead(): number {
    return (
      this.#db.value<number>("SELECT sum(pages) FROM tallies WHERE category IN ('saved', 'rejected', 'skipped')") ?? 0
    );
  }

  leftOutByDecision(): ReturnType<typeof leftOutByDecision> {
    return leftOutByDecision(this.#db);
  }

  foldedWithout(site: string, text: string): ReturnType<typeof foldedWithout> {
    return foldedWithout(this.#db, site, text);
  }

  gaps(): GapGroup[] {
    return [...realGaps(this.#db, this.#addresses), ...uncheckedGaps(this.#db)];
  }

  verification(): Verification {
    return ledgerGaps(this.#db, this.#addresses);
  }

  /** The settings that the rows follow. A project that has never run has none, and no rows. */
  appliedSettings(): Partial<Settings> {
    return JSON.parse(this.#meta.get('applied') ?? '{}');
  }

  /** Makes keys as the rows have them. */
  appliedKeys(): KeyMaker {
    return keyMaker(
      {
        stripQuery: [],
        keepTrackingKeys: false,
        foldUrls: true,
        hostAliases: [],
        ...this.appliedSettings(),
      },
      this.#meta.get('learned'),
    );
  }

  variantsOf(key: string): Address[] {
    return variantsOf(this.#db, key);
  }

  withQuery(): Iterable<{ url: Address }> {
    return this.#db.iterate("SELECT url FROM addresses WHERE instr(url, '?')");
  }

  /** The addresses that have a file or are due one, and how many files that makes. */
  files(): { count: number; addresses: Iterable<{ url: Address }> } {
    return {
      count: this.#db.value<number>("SELECT sum(count) FROM tallies WHERE category IN ('saved', 'waiting')") ?? 0,
      addresses: this.#db.iterate(`SELECT url FROM addresses a WHERE ${HAS_FILE}`),
    };
  }

  /** The same, and those that another scope might let in. */
  candidates(): Iterable<Previewed> {
    return this.#db.iterate(
      `SELECT url, state, use, source, depth, hops, override FROM addresses a WHERE (${HAS_FILE}) OR (${RULED_OUT})`,
    );
  }

  /** One page of a tab. A row must hold every word of the search. */
  page<Tab extends LedgerTab>(query: LedgerQuery<Tab>): LedgerPage<Tab> {
    const { search = '', sort, offset, limit } = query;
    const tabQuery = queryOf(query);
    const sortBy = sort && Object.hasOwn(tabQuery.sorts, sort.by) ? tabQuery.sorts[sort.by] : undefined;
    if (search.trim() === '' && !sortBy && tabQuery.total) {
      const ids = this.#db.column<number>(`${idsInOrder(tabQuery)} LIMIT ? OFFSET ?`, limit, offset);
      return { total: tabQuery.total(this.counts()), rows: this.#rows(tabQuery, ids) };
    }
    const [select, values] = matching(tabQuery, search, sortBy ? `${sortBy}, a.id` : tabQuery.order);
    const ids = this.remembered(JSON.stringify([select, values]), () => this.#ids(select, values));
    // Both directions read the one list.
    const page =
      sortBy && sort?.descending
        ? ids.slice(Math.max(0, ids.length - offset - limit), Math.max(0, ids.length - offset)).reverse()
        : ids.slice(offset, offset + limit);
    return { total: ids.length, rows: this.#rows(tabQuery, page) };
  }

  /** Every row of a tab, a batch at a time. No read stays open in between, so a slow consumer holds nothing up. */
  *batches<Tab extends LedgerTab>(tab: Tab): Generator<LedgerRows[Tab][]> {
    const tabQuery = queryOf({ tab });
    const ids = this.#ids(idsInOrder(tabQuery), []);
    for (let at = 0; at < ids.length; at += BATCH_ROWS) yield this.#rows(tabQuery, ids.slice(at, at + BATCH_ROWS));
  }

  /** Answers a question that reads a whole tab, so that scrolling does not ask it again. */
  remembered<Value>(question: string, ask: () => Value): Value {
    const known = this.#answers;
    const version = this.#db.value<number>('PRAGMA data_version');
    const began = performance.now();
    let answer = known.get(question);
    if (!answer || (answer.version !== version && (began >= answer.staleAt || !this.#meta.get('running')))) {
      const value = ask();
      const took = performance.now() - began;
      answer = { value, version, staleAt: took < 20 ? 0 : performance.now() + took * PATIENCE };
    }
    known.delete(question);
    known.set(question, answer);
    for (const oldest of known.keys()) if (known.size > REMEMBERED_ANSWERS) known.delete(oldest);
    return answer.value as Value;
  }

  #rows<Row>(tabQuery: TabQuery<Row>, ids: number[]): Row[] {
    return (
      tabQuery.rows?.(this.#db, ids) ?? (duplicateRows(this.#db, this.#addresses, this.appliedKeys(), ids) as Row[])
    );
  }

  /** One string crosses from SQLite far faster than a million rows. */
  #ids(select: string, values: string[]): number[] {
    const { connection } = this.#db;
    const { explain } = this.appliedKeys();
    // The store does not hold which rule folded an address.
    connection.function('stripping_rule', (url) => {
      const { rule, strippedByRule } = explain(url as Address);
      return strippedByRule ? rule : null;
    });
    return JSON.parse(
      String(connection.prepare(`SELECT json_group_array(id) AS ids FROM (${select})`).get(...values)?.ids),
    );
  }
}
