import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { LEDGER_TABS } from '../../app/ledger.ts';
import { writeCsv } from '../../main/engine/ledger/csv.ts';
import { pageDiff } from '../../main/engine/ledger/diff.ts';
import { previewRules } from '../../main/engine/ledger/preview.ts';
import { queryKeys } from '../../main/engine/ledger/query-keys.ts';
import { writeJsonReport } from '../../main/engine/ledger/report.ts';
import { trace } from '../../main/engine/ledger/trace.ts';
import { readProject } from '../../main/engine/project.ts';
import { Store } from '../../main/engine/store/store.ts';
import { copy, project } from '../support/copy.ts';
import { file, links, page, png, redirect, serve, status } from '../support/site.ts';

const TOPICS = Array.from({ length: 25 }, (_, index) => `/topic?n=1&sid=s${index}`);
const ELSEWHERE = 'http://127.0.0.2:9/planted';

function opened(made) {
  const store = Store.read(made.dir);
  onTestFinished(() => store.close());
  const ask = (tab, more) => store.ledger.page({ tab, offset: 0, limit: 100, ...more });
  return { store, ask, settings: readProject(made.dir).settings };
}

/** A copy with something on every tab. */
async function eventfulCopy() {
  const hrefs = ['/list?a=1', '/list?a=2', '/café', '/café?utm_id=1', '/100%25_off', '/fake.pdf', '/photo.jpg', '/old'];
  const site = await serve((self) => ({
    '/': page('=1+1', links(...TOPICS, ...hrefs, '/missing', '/closed', '/private', '/big.zip', '/index.html')),
    '/index.html': page(
      '=1+1',
      links(...TOPICS, ...hrefs, '/missing', '/closed', '/private', '/big.zip', '/index.html'),
    ),
    '/robots.txt': file('text/plain', 'User-agent: *\nDisallow: /private\nSitemap: /map.xml\nSitemap: /cut.xml'),
    '/map.xml': file(
      'text/xml',
      `<urlset><url><loc>${self.url()}</loc></url><url><loc>${ELSEWHERE}</loc></url></urlset>`,
    ),
    '/cut.xml': file('text/xml', '<urlset><url>'),
    '/topic': page('Topic'),
    '/list': ({ url }) => page('List', url),
    '/caf%C3%A9': page('Menu'),
    '/100%25_off': page('Sale\x9b2J'),
    '/fake.pdf': file('application/pdf', page('Oops').body),
    '/photo.jpg': file('image/jpeg', png().body),
    '/old': redirect('/list?a=1'),
    '/closed': status(403),
  }));
  const made = await copy(site, { stripQuery: ['sid'], filters: ['-*.zip'] });
  const paths = ({ rows }) => rows.map(({ url }) => url.replace(site.url(''), ''));
  return { site, made, paths, ...opened(made) };
}

async function written(write) {
  const out = new PassThrough();
  const [result] = await Promise.all([text(out), write(out).then(() => out.end())]);
  return result;
}

test('each decision is on its tab, with its reason and the page that linked there', async () => {
  const { site, ask, paths, store } = await eventfulCopy();
  expect(ask('duplicates').rows).toMatchObject([
    { count: 2, rule: null, ignoredKeys: ['utm_id'] },
    { count: 25, rule: 'sid', ignoredKeys: ['sid'], url: site.url(TOPICS[0]), path: expect.stringContaining('topic') },
  ]);
  expect(ask('mismatches').rows).toMatchObject([
    {
      verdict: 'rejected',
      declared: 'application/pdf',
      detected: 'text/html',
      reason: 'html-instead',
      referrer: site.url(),
    },
    {
      verdict: 'renamed',
      detected: 'image/png',
      head: expect.stringMatching(/^89504e47/),
      path: expect.stringMatching(/png$/),
    },
  ]);
  expect(ask('sitemap').rows).toMatchObject([
    { url: ELSEWHERE, sitemap: site.url('/map.xml'), reason: 'foreign-host' },
  ]);
  expect(ask('skipped').rows).toMatchObject([{ reason: 'robots' }, { reason: 'filter', rule: '-*.zip' }]);
  expect([undefined, true, false].map((brokenOnSite) => paths(ask('problems', { brokenOnSite })))).toEqual([
    ['/missing', '/closed'],
    ['/missing'],
    ['/closed'],
  ]);
  for (const tab of LEDGER_TABS) expect(ask(tab).total).toBe(ask(tab).rows.length);
  expect(store.sitemaps.overview()).toMatchObject({
    sitemaps: [
      { kept: 1, dropped: 1, reason: null },
      { kept: 0, reason: 'damaged-sitemap' },
    ],
    droppedByHost: [{ host: '127.0.0.2:9', count: 1 }],
  });
  expect(queryKeys(store)[0].keys.slice(0, 2)).toEqual([
    { key: 'n', count: 25 },
    { key: 'sid', count: 25 },
  ]);
});

test('tabs are searched, sorted and paged', async () => {
  const { ask, paths } = await eventfulCopy();
  const found = (tab, search) => paths(ask(tab, { search }));
  expect(found('saved', ' LIST  a=2')).toEqual(['/list?a=2']);
  expect(found('saved', 'café')).toEqual(['/caf%C3%A9']);
  expect(found('saved', '5_')).toEqual(['/100%25_off']);
  expect(found('saved', "' OR 1=1 --")).toEqual([]);
  expect(found('problems', 'refused access')).toEqual(['/closed']);
  expect(found('duplicates', 'sid=s24')).toEqual([TOPICS[0]]);

  const sorted = (descending, more) => ask('saved', { sort: { by: 'bytes', descending }, ...more }).rows;
  const sizes = sorted(false).map(({ bytes }) => bytes);
  expect(sizes).toEqual(sizes.toSorted((a, b) => a - b));
  expect(sorted(true, { offset: 2, limit: 3 })).toEqual(sorted(false).reverse().slice(2, 5));
  expect(sorted(true, { offset: 500 })).toEqual([]);
  expect(ask('saved', { offset: 1, limit: 2 }).rows).toEqual(ask('saved').rows.slice(1, 3));
  for (const tab of LEDGER_TABS) {
    const { total, rows } = ask(tab);
    for (const by of [...Object.keys(rows[0] ?? {}), 'constructor']) {
      expect(ask(tab, { sort: { by, descending: true }, search: '127' }).rows).toHaveLength(total);
    }
  }
});

test('the report lists every address as the site linked it', async () => {
  const { site, store } = await eventfulCopy();
  const json = await written((out) => writeJsonReport(store, out));
  const report = JSON.parse(json);
  const fileAt = (path) => report.files.find(({ url }) => url === site.url(path));
  expect(fileAt('/index.html').path).toBe(fileAt('/').path);
  expect(report.collisions[1].urls.toSorted()).toEqual(TOPICS.map((path) => site.url(path)).toSorted());
  expect(report).toMatchObject({
    mime: [{ url: site.url('/fake.pdf') }],
    renamed: [{ url: site.url('/photo.jpg') }],
    sitemap: [{ reason: 'damaged-sitemap' }, { url: ELSEWHERE }],
    failures: [{ status: 404 }, { status: 403 }],
    redirects: [{ url: site.url('/old'), path: fileAt('/list?a=1').path }],
    changes: [],
  });
  expect(json).not.toContain('\x9b');
});

test('CSV keeps formulas as text, and has a line for each duplicate', async () => {
  const { store } = await eventfulCopy();
  const csv = (tab, options) => written((out) => writeCsv(store, tab, out, options));
  const saved = await csv('saved');
  expect(saved).toMatch(/^url,path,type,bytes,title/);
  expect(saved).toContain(",'=1+1,");
  expect(saved).not.toContain('\x9b');
  expect(await csv('skipped')).toContain("filter,Left out by a filter,'-*.zip,");
  expect((await csv('duplicates')).trim().split('\n')).toHaveLength(1 + 2 + 25);
  const out = new PassThrough();
  await writeCsv(store, 'waiting', out, { bom: true });
  expect(out.read().toString()).toBe('\ufeffurl,depth,referrer\n');
});

test('a preview counts the files that applying the rules leaves', async () => {
  const { made, store, settings } = await eventfulCopy();
  const saved = store.ledger.counts().saved;
  expect(await previewRules(store, settings)).toMatchObject({ filesBefore: saved, filesAfter: saved });
  expect((await previewRules(store, { ...settings, filters: [] })).filesAfter).toBe(saved + 1);
  for (const change of [{ stripQuery: ['sid,a'] }, { filters: ['-*.zip', '-*/caf*'] }, { stripQuery: [] }]) {
    const { filesAfter } = await previewRules(store, { ...readProject(made.dir).settings, ...change });
    const { counts } = await made.run({ kind: 'apply' }, change);
    expect(counts.saved + counts.waiting, JSON.stringify(change)).toBe(filesAfter);
  }
});

test('a trace tells the fate of any address', async () => {
  const { site, store, settings } = await eventfulCopy();
  const why = (path, change) => trace(store, { ...settings, ...change }, site.url(path));
  expect(await why('/topic?sid=new&n=1')).toMatchObject({
    state: 'saved',
    rule: 'sid',
    foldedInto: site.url(TOPICS[0]),
    detected: 'text/html',
    robots: 'allowed',
  });
  expect(await why(TOPICS[3], { stripQuery: [] })).toMatchObject({ state: 'unseen', rule: null, foldedInto: null });
  expect(await why('/old')).toMatchObject({ state: 'redirected', redirectsTo: site.url('/list?a=1') });
  expect(await why('/private')).toMatchObject({ state: 'skipped', robots: 'forbidden', referrer: site.url() });
  expect(await why('/fake.pdf')).toMatchObject({
    state: 'rejected',
    reason: 'html-instead',
    declared: 'application/pdf',
  });
  expect(await why('/other.zip')).toMatchObject({
    state: 'unseen',
    path: `${site.folder}/other.zip`,
    scope: { admitted: false, filter: '-*.zip' },
  });
  expect(await trace(store, settings, ELSEWHERE)).toMatchObject({
    reason: 'foreign-host',
    referrer: site.url('/map.xml'),
    robots: 'unknown',
  });
});

test('a trace names the size filter that spoke after the download began', async () => {
  const site = await serve({
    '/': page('Home', links('/long.txt')),
    '/long.txt': file('text/plain', 'a'.repeat(3000)),
  });
  const { store, settings } = opened(await copy(site, { filters: ['-*.txt*[>2]'] }));
  const { scope } = await trace(store, settings, site.url('/long.txt'));
  expect(scope).toEqual({ admitted: false, reason: 'filter', filter: '-*.txt*[>2]' });
});

test('an open store follows an update, and shows how a page changed', async () => {
  const site = await serve({ '/': page('News', '<p>Rain</p><p>Wind</p>') });
  const made = project(site);
  const { store, ask } = opened(made);
  expect(ask('changes', { search: 'news' }).total).toBe(0);
  await made.run();
  site.add({ '/': page('News', `<p>Sun</p><p>Wind</p>${links('/new')}`), '/new': page('New') });
  await made.run({ kind: 'update' });
  expect(ask('changes').rows).toMatchObject([
    { kind: 'changed', hasDiff: true },
    { kind: 'new', hasDiff: false },
  ]);
  const [changed, added] = ask('changes').rows;
  expect(pageDiff(store, changed.id).map(({ kind, text }) => `${kind} ${text}`)).toEqual([
    'same News',
    'removed Rain',
    'added Sun',
    'same Wind',
    'added more',
  ]);
  expect(pageDiff(store, added.id)).toEqual([]);
});
