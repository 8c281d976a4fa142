import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { copy, project } from '../support/copy.ts';
import { file, links, page, png, serve, status } from '../support/site.ts';

const ERRAND = { kind: 'errand' };
const getting = (url) => ({ attended: true, actions: [{ kind: 'fetch', url }] });

test('an action on a stopped copy fetches its own address and what that needs, and no more', async () => {
  const site = await serve({
    '/': page('Home', links('/report.pdf', '/slow', '/a', '/b')),
    '/report.pdf': file('application/pdf', '<!doctype html><title>Sorry</title>Not today'),
    '/slow': () => undefined,
    '/a': page('A', links('/c'), '<link rel="stylesheet" href="/a.css">'),
    '/a.css': file('text/css', 'h1 { background: url(a.png) }'),
    '/a.png': png(),
  });
  const made = project(site, { connections: 1 });
  const run = made.start();
  await vi.waitFor(() => expect(site.requests('/slow')).toHaveLength(1), 20_000);
  run.stop();
  await run.done;
  site.log.length = 0;

  await made.run(ERRAND, {}, { actions: [{ kind: 'keep-anyway', ids: [made.row(site.url('/report.pdf')).id] }] });
  await made.run(ERRAND, {}, getting(site.url('/a')));
  expect(site.log.map(({ path }) => path)).toEqual(['/report.pdf', '/a', '/a.css', '/a.png']);
  expect(made.outcome).toMatchObject({ ending: 'stopped', counts: { saved: 5, waiting: 3 } });
});

test("getting a page leaves a whole copy whole, with its update's summary", async () => {
  const site = await serve({
    '/docs/': page('Docs'),
    '/out': page('Out', links('/docs/new')),
    '/docs/new': page('New'),
  });
  const made = await copy(site.url('/docs/'));
  const { update } = await made.run({ kind: 'update' });
  expect(await made.run(ERRAND, {}, getting(site.url('/out')))).toMatchObject({
    ending: 'ready',
    counts: { pages: 3 },
  });
  expect(made.query((store) => store.meta.get('outcome')).update).toEqual(update);
});

test('Fix rebuilds a page from the store while the site is down, and does not wait for it', async () => {
  const site = await serve({ '/': page('Home', links('/a', '/b')), '/a': page('A'), '/b': status(500) });
  const made = await copy(site, { retries: 0 });
  const { id, path } = made.row(site.url('/a'));
  rmSync(join(made.dir, path));
  await site.stop();
  expect(await made.run({ kind: 'repair', damaged: [id] }, {}, { attended: true })).toMatchObject({
    halt: 'network-lost',
  });
  expect(made.text(site.url('/a'))).toContain('<h1>A</h1>');
});

test('a section that is ticked later is copied then', async () => {
  const site = await serve({ '/': page('Home', links('/blog/')), '/blog/': page('Blog') });
  const made = await copy(site, { sections: ['-/blog/'] });
  expect(made.outcome.counts.pages).toBe(1);
  expect((await made.run({ kind: 'copy' }, { sections: [] })).counts.pages).toBe(2);
});

test('a session key is not also taken for a section that never ends', async () => {
  let visits = 0;
  const site = await serve({
    '/robots.txt': status(404),
    '*': ({ query }) => {
      const sid = `${(++visits * 2654435761).toString(16)}c0ffee`;
      const next = ['pears', 'plums', 'figs'].map((fruit) => `/view?fruit=${fruit}&zz=${sid}`);
      return page(
        `Topic ${query.get('fruit')}`,
        `<p>All about topic ${query.get('fruit')}. `.repeat(30) + links(...next),
      );
    },
  });
  const { outcome } = await copy(site, { maxPages: 500 });
  expect(outcome).toMatchObject({ ending: 'ready', cards: [], limit: undefined });
});
