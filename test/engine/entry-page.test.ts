import { expect, test } from 'vitest';
import { copy } from '../support/copy.ts';
import { page, serve } from '../support/site.ts';

test('the entry page lists every start page, and tells equal titles apart', async () => {
  const site = await serve({ '*': ({ path }) => page('Untitled', path) });
  const urls = Array.from({ length: 1010 }, (_, n) => site.url(`/${n}.html`));
  const entry = (await copy(urls, { scope: 'page' })).files()['index.html'];
  expect(entry.match(/<li>/g)).toHaveLength(1010);
  expect(entry).toContain(`Untitled</a> <small>${site.host}/1009.html</small>`);
});
