import type { LedgerPage, LedgerQuery, LedgerRows, LedgerTab } from '../../../app/ledger.ts';
import { REASONS } from '../../../app/reasons.ts';
import { respell } from '../../../app/rules/spelling.ts';
import type { Store } from '../store/store.ts';
import { remembered } from './remembered.ts';
import { idsInOrder, sourceOf, type TabSource } from './tabs.ts';

const MOST_WORDS = 8;
const LONGEST_WORD = 2000;
const BATCH_ROWS = 1000;

/** One string crosses from SQLite far faster than a million rows. */
function idsOf(store: Store, select: string, values: string[] = []): number[] {
  return JSON.parse(
    String(store.db.prepare(`SELECT json_group_array(id) AS ids FROM (${select})`).get(...values)?.ids),
  );
}

const likePattern = (word: string): string => `%${word.replace(/[%_\\]/g, '\\$&')}%`;

/** The condition for a row to hold a word. It adds its parameters to `values`. */
function holding(source: TabSource<unknown>, word: string, values: string[]): string {
  // Addresses are stored as they are sent, so `café` is also sought as `caf%C3%A9`.
  const spellings = new Set([word, /[^ -~]/.test(word) ? respell(word) : word]);
  const tests = [...spellings].flatMap((spelling) => {
    const pattern = `?${values.push(likePattern(spelling))} ESCAPE '\\'`;
    return source.holds?.(pattern) ?? source.texts.map((text) => `${text} LIKE ${pattern}`);
  });
  const lower = word.toLowerCase();
  const codes = Object.entries(REASONS)
    .filter(
      ([code, { says }]) => code === lower || (lower.length > 2 && ` ${says.toLowerCase()}`.includes(` ${lower}`)),
    )
    .map(([code]) => `'${code}'`);
  if (source.reason && codes.length > 0) tests.push(`${source.reason} IN (${codes})`);
  return `(${tests.join(' OR ')})`;
}

function matchingIds(store: Store, source: TabSource<unknown>, words: string[], order: string): number[] {
  const values: string[] = [];
  const tests = [`(${source.conditions.join(' OR ')})`, ...words.map((word) => holding(source, word, values))];
  const select = `SELECT a.id FROM ${source.from} WHERE ${tests.join(' AND ')} ${order && `ORDER BY ${order}`}`;
  return remembered(store, JSON.stringify([select, values]), () => {
    source.beforeSorting?.(store);
    return idsOf(store, select, values);
  });
}

/** One page of a tab. A row must hold every word of the search. */
export function ledgerPage<Tab extends LedgerTab>(store: Store, query: LedgerQuery<Tab>): LedgerPage<Tab> {
  const { search = '', sort, offset, limit } = query;
  const source = sourceOf(query);
  const words = search
    .split(/\s+/, MOST_WORDS + 1)
    .filter(Boolean)
    .map((word) => word.slice(0, LONGEST_WORD));
  const sortBy = sort && Object.hasOwn(source.sorts, sort.by) ? source.sorts[sort.by] : undefined;

  if (words.length === 0 && !sortBy && source.total) {
    const ids = store.column<number>(`${idsInOrder(source)} LIMIT ? OFFSET ?`, limit, offset);
    return { total: source.total(store.counts()), rows: source.rows(store, ids) };
  }

  const ids = matchingIds(store, source, words, sortBy ? `${sortBy}, a.id` : source.order);
  // Both directions read the one list.
  const page =
    sortBy && sort?.descending
      ? ids.slice(Math.max(0, ids.length - offset - limit), Math.max(0, ids.length - offset)).reverse()
      : ids.slice(offset, offset + limit);
  return { total: ids.length, rows: source.rows(store, page) };
}

/** Every row of a tab, a batch at a time. No read stays open in between, so a slow consumer holds nothing up. */
export function* rowBatches<Tab extends LedgerTab>(store: Store, tab: Tab): Generator<LedgerRows[Tab][]> {
  const source = sourceOf({ tab });
  const ids = idsOf(store, idsInOrder(source));
  for (let at = 0; at < ids.length; at += BATCH_ROWS) yield source.rows(store, ids.slice(at, at + BATCH_ROWS));
}
