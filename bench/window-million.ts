import { rmSync } from 'node:fs';
import { type Bench, count } from './support/bench.ts';
import { FILLABLE_TABS, fillTab } from './support/store.ts';
import { click, inWindow, timeInPage } from './support/window.ts';

export const about = 'each tab of the window opened, scrolled and searched with 1,000,000 rows in it';
export const onlyWhenNamed = true;

const openTab = (name: string) =>
  [...document.querySelectorAll<HTMLElement>('[role=tab]')].find((tab) => tab.textContent.startsWith(name))?.click();
const showsRows = () => document.querySelector('.rows td') && !document.querySelector('.rows .pending');
const showsLastRow = () => {
  const last = document.querySelector('.rows table')?.getAttribute('aria-rowcount');
  return document.querySelector(`[aria-rowindex="${last}"]`) && !document.querySelector('.rows .pending');
};

function goToEnd(): void {
  [...document.querySelectorAll<HTMLElement>('[aria-label^="Part "]')].at(-1)?.click();
  requestAnimationFrame(() => document.querySelector('.rows')?.scrollTo(0, 1e9));
}

function typeSearch(text: string): void {
  document.querySelector<HTMLElement>('[aria-label="Search this list"]')?.focus();
  document.execCommand('insertText', false, text);
}
const showsOnly = (text: string) =>
  [...document.querySelectorAll('.rows tbody tr')].every((row) => row.textContent.includes(text));

export default (bench: Bench) =>
  inWindow(bench, async (page) => {
    const rows = bench.size(1_000_000);
    for (const tab of FILLABLE_TABS) {
      const { dir } = await bench.copy({ pages: 3 });
      fillTab(dir, tab, rows);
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
