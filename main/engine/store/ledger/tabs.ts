import type { LedgerQuery, LedgerRows, LedgerTab } from '../../../../app/ledger.ts';
import type { Counts } from '../../../../app/progress.ts';
import type { Database } from '../database.ts';
import { LAST_UPDATE } from '../history.ts';
import { IS_VARIANT } from './duplicates.ts';

/** How one tab is read. In all of its SQL the tab's table is called `a`. */
export interface TabQuery<Row> {
  from: string;
  /** The tab holds the rows that meet any of these. Each can be answered from an index alone. */
  conditions: string[];
  /** The order without a sort, which an index must give. */
  order: string;
  /** The size of the whole tab, where the store keeps a tally of it. */
  total?(counts: Counts): number;
  /** What a search looks in. */
  texts: string[];
  /** The condition for a row to hold a word, where looking in `texts` will not do. */
  holds?(pattern: string): string;
  /** The column whose codes a search finds by their wording. */
  reason?: string;
  /** What each of the row's fields sorts by. */
  sorts: Record<string, string>;
  /** The rows with these ids, in this order. One that has left the tab meanwhile is left out. Duplicates are no plain SQL. */
  rows?(db: Database, ids: number[]): Row[];
}

const REFERRER = '(SELECT url FROM addresses WHERE id = a.referrer)';

/** Rows whose `fields` are plain SQL. Those named in `flags` become booleans. */
function listed<Row>(
  tabQuery: Omit<TabQuery<Row>, 'rows' | 'sorts'>,
  fields: Record<Exclude<keyof Row, 'id'>, string>,
  flags: (keyof Row)[] = [],
): TabQuery<Row> {
  const columns = Object.entries(fields).map(([name, sql]) => `${sql} AS "${name}"`);
  const select = `SELECT a.id, ${columns} FROM json_each(?) wanted CROSS JOIN ${tabQuery.from}
    WHERE a.id = wanted.value AND (${tabQuery.conditions.join(' OR ')})`;
  return {
    ...tabQuery,
    sorts: fields,
    rows(db, ids) {
      const rows = db.all<Record<keyof Row, unknown>>(select, JSON.stringify(ids));
      for (const row of rows) for (const flag of flags) row[flag] = row[flag] === 1;
      return rows as Row[];
    },
  };
}

const ADDRESSES = { from: 'addresses a', order: '1' };
const ADDRESS = { url: 'a.url', referrer: REFERRER };
const EXPLAINED = { ...ADDRESS, reason: 'a.reason', detail: 'a.detail' };
const inCategory = (category: string): string => `a.category = '${category}'`;

const problems = (categories: ('failed' | 'broken')[]): TabQuery<LedgerRows['problems']> =>
  listed<LedgerRows['problems']>(
    {
      ...ADDRESSES,
      conditions: categories.map(inCategory),
      total: (counts) => categories.reduce((sum, category) => sum + counts[category], 0),
      texts: ['a.url', 'a.detail', 'a.status'],
      reason: 'a.reason',
    },
    { ...EXPLAINED, status: 'a.status', brokenOnSite: inCategory('broken') },
    ['brokenOnSite'],
  );

/** Kept out of the duplicates' GROUP BY, which it would make twice as slow when no sort needs it. */
const ofGroup = (value: string): string =>
  `(SELECT ${value} FROM addresses INDEXED BY variants WHERE key = a.key AND ${IS_VARIANT})`;

const HELD = 'EXISTS (SELECT 1 FROM offers WHERE id = a.id AND capture NOT NULL)';
const WAS_TAKEN = `(a.kind = 'kept' AND address.capture <> a.wasCapture AND NOT ${HELD})`;

const TABS: { [Tab in LedgerTab]: TabQuery<LedgerRows[Tab]> } = {
  // A group goes by the id of any of its folded addresses.
  duplicates: {
    from: `(SELECT id, key FROM addresses INDEXED BY variants WHERE ${IS_VARIANT} GROUP BY key) a`,
    conditions: ['1'],
    order: '',
    texts: [],
    holds: (pattern) => `a.key LIKE ${pattern} OR a.key IN (SELECT key FROM addresses
      WHERE (url LIKE ${pattern} OR path LIKE ${pattern}) AND key NOT LIKE ${pattern})`,
    // A file's name follows from its key.
    sorts: {
      url: 'a.key',
      key: 'a.key',
      path: 'a.key',
      count: ofGroup('count(*)'),
      rule: ofGroup('stripping_rule(url)'),
    },
  },
  mismatches: listed<LedgerRows['mismatches']>(
    {
      ...ADDRESSES,
      // The plus keeps SQLite on the small index of renamed files.
      conditions: [inCategory('rejected'), `a.renamed = 1 AND +${inCategory('saved')}`],
      total: (counts) => counts.rejected + counts.renamed,
      texts: ['a.url', 'a.declared', 'a.type', 'a.path'],
      reason: 'a.reason',
    },
    {
      ...ADDRESS,
      verdict: `iif(${inCategory('rejected')}, 'rejected', 'renamed')`,
      declared: 'a.declared',
      detected: 'a.type',
      head: "coalesce(a.firstBytes, '')",
      reason: `iif(${inCategory('rejected')}, a.reason, NULL)`,
      path: 'a.path',
    },
  ),
  sitemap: listed<LedgerRows['sitemap']>(
    {
      from: 'sitemap_drops a',
      conditions: ['1'],
      order: '1',
      total: (counts) => counts.sitemapDrops,
      texts: [],
      holds: (pattern) => `a.url LIKE ${pattern} OR a.sitemap IN (SELECT id FROM sitemaps WHERE url LIKE ${pattern})`,
      reason: 'a.reason',
    },
    { url: 'a.url', host: 'a.host', sitemap: '(SELECT url FROM sitemaps WHERE id = a.sitemap)', reason: 'a.reason' },
  ),
  saved: listed<LedgerRows['saved']>(
    {
      ...ADDRESSES,
      conditions: [inCategory('saved')],
      total: (counts) => counts.saved,
      texts: ['a.url', 'a.title', 'a.path', 'a.type'],
    },
    { ...ADDRESS, path: 'a.path', type: 'a.type', bytes: 'a.bytes', title: 'a.title', gone: 'a.gone' },
    ['gone'],
  ),
  waiting: listed<LedgerRows['waiting']>(
    {
      from: 'addresses a',
      conditions: ['a.queued > 0'],
      order: 'a.origin, a.queued, a.id',
      total: (counts) => counts.waiting,
      texts: ['a.url'],
    },
    { ...ADDRESS, depth: 'a.depth' },
  ),
  skipped: listed<LedgerRows['skipped']>(
    {
      ...ADDRESSES,
      conditions: [inCategory('skipped')],
      total: (counts) => counts.skipped,
      texts: ['a.url', 'a.rule'],
      reason: 'a.reason',
    },
    { ...EXPLAINED, rule: 'a.rule' },
  ),
  problems: problems(['failed', 'broken']),
  changes: listed<LedgerRows['changes']>(
    {
      from: 'changes a LEFT JOIN addresses address ON address.id = a.id',
      conditions: [`a.run = ${LAST_UPDATE} AND a.kind IS NOT NULL`],
      order: 'a.amount DESC, a.id',
      texts: ['address.url', 'address.title', 'a.kind'],
      reason: 'a.reason',
    },
    {
      url: 'address.url',
      referrer: '(SELECT url FROM addresses WHERE id = address.referrer)',
      // A held version may have been taken since.
      kind: `iif(${WAS_TAKEN}, 'changed', a.kind)`,
      amount: 'a.amount',
      held: HELD,
      movedFrom: '(SELECT url FROM addresses WHERE id = a.movedFrom)',
      path: 'address.path',
      title: 'address.title',
      reason: `iif(${WAS_TAKEN}, NULL, a.reason)`,
      hasDiff: `address.type IN ('text/html', 'application/xhtml+xml') AND (a.kind IN ('changed', 'moved') OR ${WAS_TAKEN}
        OR EXISTS (SELECT 1 FROM offers WHERE id = a.id AND capture NOT NULL))`,
    },
    ['hasDiff', 'held'],
  ),
};

const BROKEN_ON_SITE = problems(['broken']);
const NOT_GOT = problems(['failed']);

export function queryOf<Tab extends LedgerTab>({
  tab,
  brokenOnSite,
}: Pick<LedgerQuery<Tab>, 'tab' | 'brokenOnSite'>): TabQuery<LedgerRows[Tab]> {
  if (tab !== 'problems' || brokenOnSite === undefined) return TABS[tab];
  return (brokenOnSite ? BROKEN_ON_SITE : NOT_GOT) as TabQuery<LedgerRows[Tab]>;
}

/** The SQL that lists a whole tab's ids in its own order. */
export function idsInOrder({ from, conditions, order }: TabQuery<unknown>): string {
  const parts = conditions.map((condition) => `SELECT a.id FROM ${from} WHERE ${condition}`);
  return parts.join(' UNION ALL ') + (order && ` ORDER BY ${order}`);
}
