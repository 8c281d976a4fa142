import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { page as html, links, serve, tempDir } from '../support/site.ts';
import { drive, eventually, manyPages, READY } from './drive.ts';

test('forms apply whole, keep what was saved meanwhile, and explain what they refuse', async () => {
  const site = await serve({ '/': html('Shop', links('/list?tab=1', '/list?tab=2')), '/list': html('List') });
  const app = await drive();
  await app.plan(site.url());
  await app.click('Rules');
  await app.click('Add a rule');
  await app.named('combobox', 'Keys of rule 1').pressSequentially('tab,');
  await app.click('Done');
  await app.click('Start copying');
  await app.heading(READY);
  const folder = await app.folder();
  const project = () => JSON.parse(readFileSync(join(folder, '.sitefold/project.json'), 'utf8'));

  await app.click('Rules');
  await app.click('Add a rule');
  await app.click('Remove rule 2');
  await app.click('Overview');
  await app.tab('Duplicates');
  await app.click('Keep these apart');
  await eventually(() => project().settings.stripQuery).toHaveLength(2);
  await app.click('Rules');
  await app.named('textbox', 'Host or pattern of rule 2').waitFor();
  await app.named('textbox', 'Filters').fill('-*.zip');
  await app.click('Apply');
  await app.sees('Rules applied');
  expect(project().settings).toMatchObject({ stripQuery: { length: 2 }, filters: ['-*.zip'] });

  await app.click('Remove rule 2');
  await app.named('switch', /^Fold similar addresses/).click();
  await app.named('textbox', 'Test an address').fill(`${site.host}/list?tab=1`);
  await app.sees('So far');
  expect(await app.page.locator('.facts').textContent()).toContain('So farSaved');
  await app.click('Discard');

  await app.click('Settings');
  await app.named('textbox', 'Name').fill('Renamed');
  await app.click('Overview');
  await app.click('Settings');
  expect(await app.named('textbox', 'Name').inputValue()).toBe('Renamed');
  await app.named('textbox', 'Proxy').fill('not a proxy');
  await app.click('Apply');
  await app.sees('Proxy: must be an address');
  expect(project().name).toBe('Shop');

  const taken = join(tempDir(), 'taken.csv');
  writeFileSync(taken, 'mine');
  await app.click('Overview');
  await app.click('Export CSV');
  await app.named('textbox', 'Save as').fill(taken);
  await app.click('Save');
  await app.sees('already exists, and nothing is overwritten');
  await app.click('Cancel');

  await app.click('Preferences');
  for (const [typed, refusal] of [
    [taken, 'is a file, not a folder'],
    ['', 'Give the whole path'],
  ]) {
    await app.named('textbox', 'Library folder').fill(typed);
    await app.click('Save');
    await app.sees(refusal);
  }
  await app.click('Cancel');

  await app.page.setViewportSize({ width: 440, height: 800 });
  expect((await app.named('heading', READY).boundingBox()).height).toBeLessThan(70);
});

test('the reader finds every page, opens what was typed last, and keeps its place through a reload', async () => {
  const site = await serve({ ...manyPages(60), '/p7.html': html('Page 7', '<p>Words on otters.</p>') });
  const app = await drive();
  await app.copy(site.url());
  await app.heading(READY);
  await app.click('Read', app.named('region', 'Status'));
  const search = app.page.getByLabel('Search this copy');
  await search.fill('words');
  await app.sees('More than 50 results');
  await app.click('Show more results');
  await app.sees('60 results');

  await search.fill('otters');
  await search.press('Enter');
  await app.reader.getByRole('heading', { name: 'Page 7' }).waitFor();
  await eventually(() => app.named('textbox', 'Original address').inputValue()).toBe(site.url('/p7.html'));
  await app.page.reload();
  await app.reader.getByRole('heading', { name: 'Page 7' }).waitFor();
});
