import { expect, test } from 'vitest';
import { links, page, serve } from '../support/site.ts';
import { drive, READY } from './drive.ts';

test('the wizard names the application, and a decision is one row that can be overruled', async () => {
  const head = '<meta name="generator" content="MediaWiki 1.43"><link rel="EditURI" href="/api.php">';
  const site = await serve({
    '/': page(
      'Birds',
      links(...['', '&action=history', '&action=edit'].map((view) => `/index.php?title=Wren${view}`)),
      head,
    ),
    '/index.php': ({ query }) => page(`${query.get('title')} ${query.get('action')}`),
  });
  const app = await drive();
  await app.click('New copy');
  await app.named('textbox', 'Website address').fill(site.url());
  await app.sees('This is a MediaWiki.');
  await app.click('Next');
  await app.click('Next');
  await app.click('Start copying');
  await app.heading(READY);
  await app.page.getByText('Clutter left out').click();
  await app.click('Include: History and older versions');
  await expect.poll(() => site.log.map(({ query }) => query.get('action')).filter(Boolean)).toEqual(['history']);
  await app.named('button', 'Include: History and older versions').waitFor({ state: 'detached' });
  await app.sees('Editing pages');
});
