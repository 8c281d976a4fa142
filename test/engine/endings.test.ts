import { expect, onTestFinished, test, vi } from 'vitest';
import { copy } from '../support/copy.ts';
import { file, links, page, png, serve, status } from '../support/site.ts';
import { article, copiedStories, laidOut } from '../support/stories.ts';

const RETRY = [{ kind: 'copy' }, {}, { actions: [{ kind: 'retry-all' }] }];
const gapsOf = (made) =>
  Object.fromEntries(made.query((store) => store.ledger.gaps()).map(({ reason, count }) => [reason, count]));

test('an update that the site refused has failed, and a retry finishes it', async () => {
  const { made, change, update, text } = await copiedStories(9);
  change(() => status(403));
  expect((await update()).failure).toMatchObject({ reason: 'forbidden', status: 403 });
  change((at) => article(`later${at}x`));
  expect(await made.run(...RETRY)).toMatchObject({ ending: 'ready', failure: undefined, update: { changed: 9 } });
  expect(text('/8')).toContain('later8x');
});

test('an update in which only the start page failed has a gap, and can be undone', async () => {
  const { site, made, before, update } = await copiedStories(3);
  site.add({ '/': status(500), '/0': article('second') });
  expect(await update()).toMatchObject({ ending: 'gaps', failure: undefined, update: { changed: 1, kept: 1 } });
  await made.run({ kind: 'undo' });
  expect(made.files()).toEqual(before);
});

test('a sitemap that failed is a gap, which a resume closes', async () => {
  const site = await serve({ '/': page('Start'), '/sitemap.xml': status(500), '/unlinked': page('Unlinked') });
  const made = await copy(site, { retries: 0 });
  expect(gapsOf(made)).toEqual({ 'sitemap-unread': 1 });
  site.add({
    '/sitemap.xml': file('application/xml', `<urlset><url><loc>${site.url('/unlinked')}</loc></url></urlset>`),
  });
  expect(await made.run()).toMatchObject({ ending: 'ready', counts: { pages: 2 } });
});

test('a start address that is missing or forbidden is a gap', async () => {
  const site = await serve({
    '/a': page('A'),
    '/b': page('B'),
    '/robots.txt': file('text/plain', 'User-agent: *\nDisallow: /b'),
  });
  expect(gapsOf(await copy(['/a', '/b', '/c'].map(site.url)))).toEqual({ robots: 1, 'not-found': 1 });
});

test('many pages that answered with one notice are a gap, which a resume or an accept closes', async () => {
  const paths = Array.from({ length: 12 }, (_, at) => `/page${at}`);
  const notices = Object.fromEntries(paths.map((path) => [path, laidOut('Langsamer', '<p>Zu viele Anfragen</p>')]));
  const { site, made, text } = await copiedStories(3, notices);
  expect(gapsOf(made)).toEqual({ 'same-notice': 12 });
  site.add(Object.fromEntries(paths.slice(1).map((path) => [path, page(path)])));
  await made.run();
  expect([gapsOf(made), text('/page5')]).toEqual([{ 'same-notice': 1 }, expect.stringContaining('/page5')]);
  expect((await made.run({ kind: 'accept' })).ending).toBe('ready');
});

test('a repair asks again for a picture that came as a page', async () => {
  const site = await serve({ '/': page('Start', '<img src="/a.png">'), '/a.png': page('Busy') });
  const made = await copy(site);
  site.add({ '/a.png': png() });
  expect([made.outcome.ending, (await made.run({ kind: 'repair', damaged: [] })).ending]).toEqual(['gaps', 'ready']);
});

test('a download of unknown size that outlasts its time is a gap, and more time closes it', async () => {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const site = await serve({
    '/': page('Start', links('/export.csv')),
    '/export.csv': (_, response) => {
      response.writeHead(200, { 'content-type': 'text/csv' }).write('a,b\n'.repeat(20_000));
      setTimeout(() => {
        vi.setSystemTime(Date.now() + 3 * 3600_000);
        response.end('c,d\n');
      }, 300);
    },
  });
  const made = await copy(site);
  expect(gapsOf(made)).toEqual({ 'past-time-limit': 1 });
  expect((await made.run({ kind: 'copy' }, { maxFileMinutes: 600 })).ending).toBe('ready');
});

test('a page whose session id has lapsed is asked for under the one that the site now links', async () => {
  const site = await serve({ '/': page('Start', links('/doc?sid=a')), '/doc?sid=a': article('first') });
  const made = await copy(site, { stripQuery: ['sid'] });
  for (const sid of ['b', 'c']) {
    site.replace({ '/': page('Start', links(`/doc?sid=${sid}`)), [`/doc?sid=${sid}`]: article(`under${sid}`) });
    expect((await made.run({ kind: 'update' })).update).toMatchObject({ changed: 1, gone: 0 });
    expect(made.text(site.url('/doc?sid=a'))).toContain(`under${sid}`);
  }
});

test('folders that differ only in case become one', async () => {
  const site = await serve({ '/': page('Start', links('/Dir/x.html', '/dir/y.html')), '*': ({ path }) => page(path) });
  const folders = Object.keys((await copy(site, { readSitemaps: false })).files()).flatMap(
    (path) => path.match(/\/dir\//i) ?? [],
  );
  expect([folders.length, new Set(folders).size]).toEqual([2, 1]);
});
