import { expect, test } from 'vitest';
import { httrackProject } from '../import/support.ts';
import { links, page, serve } from '../support/site.ts';
import { drive, READY } from './drive.ts';

test('an HTTrack project is offered for import, and then keeps itself up to date', async () => {
  const site = await serve({
    '/': page('Garden', links('/roses')),
    '/roses': page('Roses', '<p>They flower in June.</p>'),
  });
  const project = httrackProject(`${site.url()} -E60`, { [site.url()]: page('Garden', links('/roses')) });
  const app = await drive();
  const dropped = await app.page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([''], 'Garden'));
    return transfer;
  });
  await app.heading('Keep a website for good');
  await app.page.dispatchEvent('main', 'drop', { dataTransfer: dropped });
  await app.named('textbox', 'Folder').fill(project);
  await app.click('Open');
  await app.sees('Later updates will do without -E60');
  await app.named('textbox', 'Name').fill('Old garden');
  await app.click('Import', app.dialog);
  await app.heading(READY);
  await app.sees('1 address that the archive does not hold');
  expect(site.log).toEqual([]);

  await app.library();
  await app.menu('Keep up to date');
  await app.named('radio', 'Weekly').check();
  await app.click('Save');
  await app.sees('Old garden: 1 page changed since you last looked');
  await app.sees('updated weekly');
  await app.named('link', '1 page changed since you last looked').click();
  await app.row('Roses').waitFor();
  await app.library();
  await app.named('link', /changed since/).waitFor({ state: 'detached' });
});
