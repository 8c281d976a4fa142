import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { file, page as html, links, serve, status, tempDir } from '../support/site.ts';
import { drive, eventually, manyPages, READY, savedFiles } from './drive.ts';

/** Four pages whose links carry a new session id on every visit, so the site never ends. */
/** Its ids follow from each page's address, so they are no session's, and a rule for them is only suggested. */
function endlessSite() {
  const names = ['anchors', 'buoys', 'cleats', 'davits'];
  const route =
    (name) =>
    async ({ url }) => {
      await sleep(120);
      const sid = crc32(url) % 1e7;
      return html(`All about ${name}`, `<p>${name} `.repeat(40) + links(...names.map((to) => `/${to}?sid=${sid}`)));
    };
  return serve({ '/': route('boats'), ...Object.fromEntries(names.map((name) => [`/${name}`, route(name)])) });
}

test('a rule written mid-run ends an endless site with one file per page', async () => {
  const site = await endlessSite();
  const app = await drive();
  await app.copy(site.url());
  await eventually(() => site.requests('/buoys').length).toBeGreaterThan(2);

  await app.click('Rules');
  await app.named('button', `Ignore sid on ${site.host}`).waitFor();
  await app.click('Add a rule');
  const keys = app.named('combobox', 'Keys of rule 1');
  await keys.pressSequentially('a=b,');
  await app.sees('list keys without values');
  expect(await app.named('button', 'Apply').isDisabled()).toBe(true);
  await keys.press('Backspace');
  await keys.pressSequentially('sid');
  await app.sees(/files become 5\b/);
  await app.named('textbox', 'Test an address').fill(site.url('/buoys?sid=9'));
  await app.sees(`${site.folder}/buoys/index.html`);
  await app.click('Apply');
  await app.sees('Rules applied');

  await app.click('Overview');
  await app.heading(READY);
  expect(savedFiles(await app.folder(), site)).toHaveLength(5);
  await app.tab('Duplicates');
  expect(
    await app
      .row(/^\/buoys/)
      .locator('mark')
      .first()
      .textContent(),
  ).toMatch(/^sid=/);
});

test('a suggested rule takes one click', async () => {
  const site = await endlessSite();
  const app = await drive();
  await app.copy(site.url());
  await app.named('region', 'Status').waitFor();
  await app.library();
  await app.sees('Needs you');
  await app.named('link', /./, app.page.getByRole('article')).click();
  await app.sees(/^The button adds \S+=sid, which affects [1-9]\d* addresses met so far\.$/);
  await app.click('Add the rule');
  await app.heading(READY);
  expect(savedFiles(await app.folder(), site)).toHaveLength(5);
  expect(await app.named('region', 'Needs your decision').count()).toBe(0);
});

test('pause, quit, reopen, resume', async () => {
  const routes = manyPages(40);
  let delay = 700;
  const site = await serve({ '*': ({ path }) => (routes[path] ? sleep(delay, routes[path]) : status(404)) });
  const home = tempDir();
  const first = await drive({ home });
  await first.copy(site.url());
  await first.row('Many pages').waitFor();
  await first.click('Pause');
  await first.sees(/^Paused/);
  await first.close();

  delay = 0;
  const app = await drive({ home });
  await app.sees('Stopped');
  await app.click('Resume');
  await app.named('link', /./, app.page.getByRole('article')).click();
  await app.heading(READY);
  expect(savedFiles(await app.folder(), site)).toHaveLength(41);
});

test('gaps are explained and fixed; an update is shown, diffed and undone', async () => {
  const site = await serve({ ...manyPages(3), '/p2.html': status(500) });
  const app = await drive();
  await app.copy(site.url());
  await app.heading('Copied, with 1 gap');
  await app.click('See the causes');
  await app.dialog.getByText('The site had an error of its own').waitFor();
  site.add(manyPages(3));
  await app.click('Fix', app.dialog);
  await app.heading(READY);
  const changed = join(await app.folder(), site.folder, 'p0.html');

  site.add({ ...manyPages(4), '/p0.html': html('Page 0', '<p>Fresh words.</p>'), '/p1.html': status(404) });
  await app.click('Update');
  await app.sees('1 new, 2 changed, 1 no longer on the site');
  await app.tab('Changes');
  await app.click('What changed', app.row('Page 0'));
  expect(await app.dialog.locator('ins').textContent()).toBe('Fresh words.');
  expect(await app.dialog.locator('del').textContent()).toBe('Words of page 0.');
  await app.click('Done');

  expect(readFileSync(changed, 'utf8')).toContain('Fresh words.');
  await app.click('Undo');
  await eventually(() => readFileSync(changed, 'utf8')).toContain('Words of page 0.');
  await eventually(() => app.named('tab', 'Changes').count()).toBe(0);
});

test('a long list is searched, sorted and scrolled, and its rows can be overruled', async () => {
  const routes = manyPages(400);
  const site = await serve({
    ...routes,
    '/p0.html': html('Page 0', links('/report.pdf')),
    '/report.pdf': file('application/pdf', '<!doctype html><title>Sorry</title>Not today'),
  });
  const app = await drive();
  await app.copy(site.url());
  await app.heading(/^Ready./);

  await app.click('Page or file');
  await app.click('Page or file');
  await app.page.locator('[aria-rowindex="2"]').getByText('p99.html').waitFor();
  await app.named('region', 'Rows').press('End');
  await app.page.locator('[aria-rowindex="402"]').getByText('Many pages').waitFor();
  expect(await app.page.getByRole('row').count()).toBeLessThan(40);
  await app.named('searchbox', 'Search this list').fill('p123');
  await app.sees(/^1 row$/);
  await app.named('searchbox', 'Search this list').fill('100%');
  await app.sees('Nothing matches');

  await app.tab('Type mismatches');
  await app.click('Keep anyway', app.row('report.pdf'));
  await eventually(() => app.named('tab', 'Saved').textContent()).toBe('Saved402');
});
