import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { file, links, png, serve } from '../support/site.ts';
import { article, laidOut } from '../support/stories.ts';
import { drive, eventually, READY } from './drive.ts';

test('held versions are compared and taken, and any version can be read and restored', async () => {
  const site = await serve({
    '/': article(
      'start',
      'Start',
      `${links('/show', '/notes.txt')}<img src="/a.png" alt="Poster"><p>Doors open at eight.</p>`,
    ),
    '/show': article('show'),
    '/a.png': png(1),
    '/notes.txt': file('text/plain', 'Notes'),
  });
  const app = await drive();
  await app.copy(site.url());
  await app.heading(READY);
  const folder = join(await app.folder(), site.folder);
  const text = (path) => readFileSync(join(folder, path), 'utf8');
  site.add({
    '/': article(
      'start',
      'Start',
      `${links('/show', '/notes.txt')}<img src="/a.png" alt="Poster"><p>Doors open at nine.</p>`,
    ),
    '/show': laidOut('On show', '<p>Tickets are no longer available.</p>'),
    '/a.png': png(2),
  });
  await app.click('Update');
  await app.heading('Copied, with 1 new version held back');
  await app.tab(/^Changes/);
  await app.click('What changed', app.row('a.png'));
  await eventually(() => app.dialog.locator('img').count()).toBe(2);
  await app.click('Done');
  await app.click('Compare');
  await app.named('region', 'On the site').getByText('Tickets are no longer available.').waitFor();
  expect(text('show/index.html')).toContain('harbour show0');
  await app.click('Take the new version', app.dialog);
  await app.heading(READY);
  expect(text('show/index.html')).toContain('Tickets');

  await app.click('History');
  await app.click('Restore', app.named('group', 'Run 1'));
  await eventually(() => text('show/index.html')).toContain('harbour show0');
  await app.sees('as after run 1');

  await app.click('Read', app.named('region', 'Status'));
  await app.named('combobox', 'Version').selectOption({ index: 1 });
  expect(await app.reader.locator('[role=insertion]').innerText()).toBe('Doors open at nine.');
  expect(await app.reader.locator('del').innerText()).toBe('Doors open at eight.');
  await eventually(() => app.reader.getByAltText('Poster').evaluate((image) => image.naturalWidth)).toBe(1);
  await app.click('Restore this version');
  await eventually(() => text('index.html')).toContain('at nine');
  await app.click('Close reader');

  appendFileSync(join(folder, 'notes.txt'), ' of mine');
  await app.menu('Check the files');
  await app.dialog.getByText('You have edited this file').click();
  await app.click("Take the site's version");
  await app.dialog.waitFor({ state: 'detached' });
  expect(text('notes.txt')).toBe('Notes');

  await app.menu('History');
  await app.click('Forget earlier', app.named('group', 'Run 2'));
  await app.sees('This deletes');
  await app.click('Delete');
  await app.dialog.waitFor({ state: 'detached' });
  await app.menu('History');
  await app.named('group', 'Run 2').waitFor();
  expect(await app.named('group', 'Run 1').count()).toBe(0);
});
