import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { count } from './support/bench.mjs';
import { click, inWindow, timeInPage } from './support/window.mjs';

export const about = 'each tab of the window opened, scrolled and searched with 1,000,000 rows in it';
export const onlyWhenNamed = true;

const urlOf = (number) => `'http://site.test/part-' || (${number} / 500) || '/page-' || ${number} || '.html'`;
const URL = urlOf('n');

const addresses = (columns) => {
  const row = { url: URL, key: URL, origin: "'http://site.test'", use: "'page'", source: "'link'" };
  const all = { ...row, referrer: 1, depth: 1, hops: 0, ...columns };
  return `INSERT INTO addresses (${Object.keys(all)}) SELECT ${Object.values(all)} FROM numbers`;
};
const saved = { state: "'saved'", type: "'text/html'", path: `substr(${URL}, 8)`, bytes: 'n', title: "'Page ' || n" };

/** The rows are written straight into a real project's store: copying them would take far longer. */
const TABS = {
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
    addresses({ state: "'rejected'", reason: "'html-instead'", type: "'text/html'", head: "'3c21'" }),
  ],
  Sitemap: [
    "INSERT INTO sitemaps (id, url, speaksFor, source, level, done) VALUES (99, 'http://a.test/map.xml', '', 'robots', 0, 1)",
    `INSERT INTO sitemap_drops (sitemap, url, host, isSitemap, reason)
      SELECT 99, ${URL}, 'site.test', 0, 'foreign-host' FROM numbers`,
  ],
  Skipped: [addresses({ state: "'skipped'", reason: "'out-of-scope'" })],
  Problems: [addresses({ state: "'failed'", reason: "iif(n % 2, 'not-found', 'timeout')" })],
};

function fill(dir, statements, rows) {
  const db = new DatabaseSync(join(dir, '.sitefold', 'store.db'));
  const numbers = `WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${rows - 1})`;
  for (const statement of statements) db.exec(`${numbers} ${statement}`);
  db.close();
}

const openTab = (name) =>
  [...document.querySelectorAll('[role=tab]')].find((tab) => tab.textContent.startsWith(name)).click();
const showsRows = () => document.querySelector('.rows td') && !document.querySelector('.rows .pending');
const showsLastRow = () => {
  const last = document.querySelector('.rows table').getAttribute('aria-rowcount');
  return document.querySelector(`[aria-rowindex="${last}"]`) && !document.querySelector('.rows .pending');
};

function goToEnd() {
  [...document.querySelectorAll('[aria-label^="Part "]')].at(-1)?.click();
  requestAnimationFrame(() => document.querySelector('.rows').scrollTo(0, 1e9));
}

function typeSearch(text) {
  document.querySelector('[aria-label="Search this list"]').focus();
  document.execCommand('insertText', false, text);
}
const showsOnly = (text) =>
  [...document.querySelectorAll('.rows tbody tr')].every((row) => row.textContent.includes(text));

export default (bench) =>
  inWindow(bench, async (page) => {
    const rows = bench.size(1_000_000);
    for (const [tab, statements] of Object.entries(TABS)) {
      const { dir } = await bench.copy({ pages: 3 });
      fill(dir, statements, rows);
      await click(page, 'Open a folder copied earlier');
      await page.getByRole('textbox', { name: 'Folder' }).fill(dir);
      await click(page, 'Open');
      await page.getByRole('tab', { name: tab === 'Skipped' ? 'Problems' : 'Skipped' }).click();
      await page.getByText(/Nothing was skipped|No problems/).waitFor();

      bench.report(`${tab}, ${count(rows)} rows: open`, await timeInPage(page, openTab, showsRows, tab));
      bench.report('  go to the last row', await timeInPage(page, goToEnd, showsLastRow));
      bench.report('  search', await timeInPage(page, typeSearch, showsOnly, `page-${rows / 2}.`));

      await page.getByRole('button', { name: /^More for/ }).click();
      await page.getByRole('menuitem', { name: 'Remove' }).click();
      await page.getByRole('dialog').getByRole('button', { name: 'Remove', exact: true }).click();
      await page.getByText('Try the demo site').waitFor();
      rmSync(dir, { recursive: true, maxRetries: 5 });
    }
  });
