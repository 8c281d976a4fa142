import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { file, page as html, links, serve, tempDir } from '../support/site.ts';
import { drive, eventually, manyPages, READY, savedFiles } from './drive.ts';

test('from a first start to reading the demo by keyboard alone, with a row in each of the three ledgers', async () => {
  const app = await drive();
  const { keyboard } = app.page;
  async function tabTo(target) {
    await target.waitFor();
    for (let presses = 0; presses < 60; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) return;
      await keyboard.press('Tab');
    }
    throw new Error(`Tab never reached ${target}`);
  }

  await tabTo(app.named('button', 'Try the demo site'));
  await keyboard.press('Enter');
  await app.heading(READY);

  await tabTo(app.named('tab', 'Saved'));
  await keyboard.press('ArrowRight');
  for (const name of ['Duplicates', 'Type mismatches', 'Sitemap']) {
    await keyboard.press('ArrowRight');
    await app.named('tabpanel', name).getByRole('cell').first().waitFor();
  }

  await tabTo(app.named('button', 'Read', app.named('region', 'Status')));
  await keyboard.press('Enter');
  expect(await app.reader.getByRole('heading').first().textContent()).toMatch(/\w/);
});

test('Enter accepts every default, and what a site calls itself stays text', async () => {
  const title = '<img src=x onerror=alert(1)><b>Bold</b>';
  const odd = '/<i>gone</i>?q=<script>alert(2)</script>';
  const site = await serve({ '/': html(title.replaceAll('<', '&lt;'), links(odd)) });
  const app = await drive();
  const markup = app.page.locator('#root :is(img[src=x], b:text-is("Bold"), i, script)');

  await app.click('New copy');
  await app.named('textbox', 'Website address').fill(site.host);
  await app.sees(title);
  expect(await markup.count()).toBe(0);
  for (const next of ['How much?', 'Ready', READY]) {
    await app.page.keyboard.press('Enter');
    await app.heading(next);
  }
  await app.heading(title);
  await app.row(title).waitFor();
  await app.tab('Problems');
  await app.row('%3Cscript%3E').getByText('Broken on the site').waitFor();
  expect(await markup.count()).toBe(0);

  await app.page.reload();
  await app.named('tabpanel', 'Problems').waitFor();
  await app.library();
  await app.named('link', title).waitFor();
  expect(await markup.count()).toBe(0);
});

test('a mistyped address is named at once and never ends in success', async () => {
  const site = await serve(manyPages(1));
  await site.stop();
  const app = await drive();
  await app.click('New copy');
  await app.named('textbox', 'Website address').fill('not an address');
  await app.click('Next');
  await app.sees('is not a website address');

  await app.named('textbox', 'Website address').fill(site.url());
  await app.sees('The server refused the connection');
  await app.click('Next');
  await app.click('Next');
  await app.click('Start copying');
  await app.heading(/^Nothing was saved, because the server refused the connection/);
  expect(await app.named('button', 'Read').count()).toBe(0);

  await site.restart();
  await app.click('Try again');
  await app.heading(READY);
});

test('sections, kinds of file and advanced settings reach the engine; a trial grows into the whole copy', async () => {
  const paths = ['guide', 'news'].flatMap((section) => Array.from({ length: 14 }, (_, n) => `/${section}/${n}.html`));
  const site = await serve((self) => ({
    ...Object.fromEntries(paths.map((path) => [path, html(path)])),
    '/': html('Handbook', links('/manual.pdf')),
    '/manual.pdf': file('application/pdf', '%PDF-1.4\n%%EOF\n'),
    '/sitemap.xml': file(
      'application/xml',
      `<urlset>${paths.map((path) => `<url><loc>${self.url(path)}</loc></url>`).join('')}</urlset>`,
    ),
  }));
  const cookies = join(tempDir(), 'cookies.txt');
  writeFileSync(cookies, '\ufeff127.0.0.1\tFALSE\t/\tFALSE\t0\tmember\tyes\r\n', 'utf16le');
  const app = await drive();
  await app.click('New copy');
  await app.named('textbox', 'Website address').fill(site.url());
  await app.click('Next');
  await app.named('checkbox', '/news/').uncheck();
  await app.named('checkbox', 'PDF and Office files').check();
  await app.click('Next');
  await app.sees('About 14 pages');

  await app.click('Advanced');
  await app.named('textbox', 'Connections').fill('0');
  await app.sees('Connections must be at least 1');
  expect(await app.named('button', 'Start copying').isDisabled()).toBe(true);
  await app.named('textbox', 'Connections').fill('2');
  await app.named('textbox', 'Extra headers').fill('X-Team: blue');
  await app.page.locator('input[type=file]').setInputFiles(cookies);
  await app.named('button', 'Remove the cookie file').waitFor();
  await app.named('textbox', 'Page limit').fill('500');
  expect(await app.named('button', 'Try 10 pages first').count()).toBe(0);
  await app.named('textbox', 'Page limit').fill('');
  await app.click('Try 10 pages first');
  await app.heading(/up to the page limit/);
  const folder = await app.folder();
  expect(savedFiles(folder, site)).toHaveLength(10);

  await app.library();
  await app.named('article', 'Handbook').getByText('Partial').waitFor();
  await app.click('Copy the rest');
  await app.named('link', 'Handbook').click();
  await app.heading(READY);
  expect(savedFiles(folder, site)).toHaveLength(15);
  expect(site.requests('/news/1.html')).toEqual([]);
  expect(site.requests('/guide/1.html')[0].headers).toMatchObject({ 'x-team': 'blue', cookie: 'member=yes' });

  await app.menu('Equivalent command');
  expect(await app.dialog.locator('pre').textContent()).toContain('--connections 2');
  await app.click('Done');
  await app.click('Settings');
  await app.click('Forget sign-in');
  await eventually(() => app.named('button', 'Forget sign-in').count()).toBe(0);
});

test('a copy is exported, removed with its files kept, opened again and deleted', async () => {
  const site = await serve(manyPages(3));
  const app = await drive();
  await app.copy(site.url());
  await app.heading(READY);
  const folder = await app.folder();
  const out = tempDir();

  await app.click('Export');
  await app.named('textbox', 'Save as').fill(join(out, 'site.zip'));
  await app.click('Export', app.dialog);
  await app.sees(/^Exported \d+ files/);
  expect(readFileSync(join(out, 'site.zip'), 'latin1')).toContain(`${site.folder}/p2.html`);
  await app.click('Done');

  await app.click('Export CSV');
  await app.named('textbox', 'Save as').fill(join(out, 'saved.csv'));
  await app.click('Save');
  await app.sees(/^Saved .*saved\.csv/);
  expect(readFileSync(join(out, 'saved.csv'), 'utf8')).toContain(site.url('/p2.html'));

  await app.menu('Remove');
  await app.click('Remove', app.dialog);
  await app.click('Open a folder copied earlier');
  await app.named('textbox', 'Folder').fill(out);
  await app.click('Open');
  await app.dialog.getByRole('alert').waitFor();
  await app.named('textbox', 'Folder').fill(folder);
  await app.click('Open');
  await app.heading(READY);

  await app.menu('Remove');
  await app.named('radio', 'Delete the files too').check();
  expect(await app.dialog.textContent()).toContain('4 saved files');
  await app.click('Remove and delete');
  await app.named('button', 'Try the demo site').waitFor();
  await eventually(() => existsSync(folder)).toBe(false);
});
