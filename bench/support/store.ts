// All that the benchmarks know of the store's schema. Rows are written straight in: copying them would take far longer.
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { now } from './clock.ts';

const openStore = (dir: string, readOnly = false) => new DatabaseSync(join(dir, '.sitefold', 'store.db'), { readOnly });

/** Resolves when a running copy has committed a sitemap as read, with the number of entries it kept. */
export async function sitemapRead(dir: string): Promise<{ at: number; kept: number }> {
  using db = openStore(dir, true);
  const done = db.prepare('SELECT kept FROM sitemaps WHERE done = 1');
  while (!done.get()) await sleep(10);
  return { at: now(), kept: Number(done.get()?.kept) };
}

/** The `url, key, folded, queued, state, path` of generated row `i`, whose address is about `page`. */
const LEDGER_ROWS = {
  saved: "'https://' || page, 'http://' || page, 0, 0, 'saved', page || '/index.html'",
  waiting: "'https://' || page, 'http://' || page, 0, 3, 'waiting', NULL",
  duplicates: "'https://' || third || '?utm_id=' || i, 'http://' || third, i % 3 > 0, 0, 'waiting', NULL",
  sessions: "'https://' || third || '?sid=' || i, 'http://' || third || '?sid=' || i, 0, 3, 'waiting', NULL",
};

export type RowKind = keyof typeof LEDGER_ROWS;

/** Adds addresses of one kind, in no order, to a finished copy. */
export function addAddresses(dir: string, kind: RowKind, rows: number): void {
  using db = openStore(dir);
  db.exec(`PRAGMA cache_size = -200000;
    WITH RECURSIVE numbers (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM numbers WHERE i + 1 < ${rows})
    INSERT INTO addresses (url, key, folded, queued, state, path, title, type, bytes, origin, use, source, depth, hops)
    SELECT ${LEDGER_ROWS[kind]}, 'Article ' || i, 'text/html', i * 31 % 90000, 'https://site.test', 'page', 'link', 1, 0 FROM (
      SELECT i, 'site.test/section-' || (i % 97) || '/article-' || (i * 48271 % 1000003) AS page,
        'site.test/topics/thread-' || (i / 3 * 48271 % 1000003) AS third FROM numbers)`);
}

const urlOf = (number: string): string =>
  `'http://site.test/part-' || (${number} / 500) || '/page-' || ${number} || '.html'`;
const URL = urlOf('n');

const addresses = (columns: Record<string, string | number>): string => {
  const row = { url: URL, key: URL, origin: "'http://site.test'", use: "'page'", source: "'link'" };
  const all = { ...row, referrer: 1, depth: 1, hops: 0, ...columns };
  return `INSERT INTO addresses (${Object.keys(all)}) SELECT ${Object.values(all)} FROM numbers`;
};
const saved = { state: "'saved'", type: "'text/html'", path: `substr(${URL}, 8)`, bytes: 'n', title: "'Page ' || n" };

/** The statements that fill each tab of the window, by its label. */
const TAB_ROWS = {
  Saved: [addresses(saved)],
  Waiting: [addresses({ state: "'waiting'", queued: 1 })],
  // Ten addresses are folded into each file.
  Duplicates: [
    `${addresses(saved)} WHERE n % 10 = 0`,
    addresses({
      state: "'waiting'",
      folded: 1,
      key: urlOf('(n - n % 10)'),
      url: `${urlOf('(n - n % 10)')} || '?utm_id=' || n`,
    }),
  ],
  'Type mismatches': [
    addresses({ state: "'rejected'", reason: "'html-instead'", type: "'text/html'", firstBytes: "'3c21'" }),
  ],
  Sitemap: [
    "INSERT INTO sitemaps (id, url, speaksFor, source, level, done) VALUES (99, 'http://a.test/map.xml', '', 'robots', 0, 1)",
    `INSERT INTO sitemap_drops (sitemap, url, host, isSitemap, reason)
      SELECT 99, ${URL}, 'site.test', 0, 'foreign-host' FROM numbers`,
  ],
  Skipped: [addresses({ state: "'skipped'", reason: "'out-of-scope'" })],
  Problems: [addresses({ state: "'failed'", reason: "iif(n % 2, 'not-found', 'timeout')" })],
};

export const FILLABLE_TABS = Object.keys(TAB_ROWS) as (keyof typeof TAB_ROWS)[];

/** Adds rows to one tab of a finished copy. Row `n` has `page-n.html` in its address. */
export function fillTab(dir: string, tab: keyof typeof TAB_ROWS, rows: number): void {
  using db = openStore(dir);
  const numbers = `WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${rows - 1})`;
  for (const statement of TAB_ROWS[tab]) db.exec(`${numbers} ${statement}`);
}
