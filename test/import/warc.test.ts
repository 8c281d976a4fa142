import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { exportCopy } from '../../main/engine/export/export.ts';
import { describeArchive } from '../../main/engine/import/archive.ts';
import { searchCopy } from '../../main/engine/search/search.ts';
import { verifyCopy } from '../../main/engine/verify/verify.ts';
import { copiedSite } from '../export/support.ts';
import { terminal } from '../support/cli.ts';
import { filesOf } from '../support/copy.ts';
import { file, links, page, png, redirect, serve, tempDir } from '../support/site.ts';
import { digestOf, imported, planned, record, response, runOn, saved, zipped } from './support.ts';

const at = (path) => `http://old.test${path}`;
const withHeaders = (reply, headers, body) => ({ headers: { ...reply.headers, ...headers }, body });
const chunked = (bytes) =>
  Buffer.concat([
    Buffer.from('3;x\r\n'),
    bytes.subarray(0, 3),
    Buffer.from(`\r\n${(bytes.length - 3).toString(16)}\r\n`),
    bytes.subarray(3),
    Buffer.from('\r\n0\r\n\r\n'),
  ]);

test.each(['a.warc', 'a.warc.gz', 'a.wacz'])(
  'a copy exported as %s comes back the same, with no network',
  async (name) => {
    const { site, made } = await copiedSite();
    const to = join(tempDir(), name);
    await exportCopy(made.dir, { format: name.split('.')[1], to });
    site.log.length = 0;
    const { dir, outcome } = await imported(to, { stripQuery: ['sid'] });
    expect(site.log).toEqual([]);
    expect(outcome.ending).toBe('ready');
    expect(filesOf(dir)).toEqual(made.files());
    expect((await verifyCopy(dir)).gaps).toEqual([]);
    expect(await searchCopy(dir, 'lantern')).toMatchObject([{ title: 'Item' }]);
  },
);

const TWIN = png('twin');
const RECORDS = [
  response(`<${at('/robots.txt')}>`, file('text/plain', 'User-agent: *\nDisallow: /')),
  response(
    at('/docs/'),
    page(
      'Start',
      `${links('chunked', 'br', 'decoded', 'old', '/above', 'never', 'form')}<img src="a.png"><img src="b.png">`,
    ),
  ),
  response(
    at('/docs/chunked'),
    withHeaders(
      page(''),
      { 'Transfer-Encoding': 'chunked', 'Content-Encoding': 'gzip' },
      chunked(gzipSync(page('In chunks').body)),
    ),
  ),
  response(
    at('/docs/br'),
    withHeaders(page(''), { 'Content-Encoding': 'br' }, brotliCompressSync(page('In Brotli').body)),
  ),
  response(
    at('/docs/decoded'),
    withHeaders(page(''), { 'Content-Encoding': 'br', 'Transfer-Encoding': 'chunked' }, page('Stored plain').body),
  ),
  response(at('/docs/old'), redirect('br')),
  response(at('/docs/form'), page('The form')),
  response(at('/docs/form'), page('Thank you'), { 'WARC-Record-ID': '<urn:1>' }),
  record('request', at('/docs/form'), 'POST /docs/form HTTP/1.1\r\n\r\n', { 'WARC-Concurrent-To': '<urn:1>' }),
  response(at('/above'), page('Outside the section')),
  response(at('/docs/unlinked'), page('Unlinked')),
  record('revisit', at('/docs/b.png'), '', { 'WARC-Payload-Digest': digestOf(TWIN.body) }),
  response(at('/docs/a.png'), TWIN),
];

test.each([
  ['plain', Buffer.concat(RECORDS)],
  ['compressed by the record', zipped(RECORDS)],
  ['compressed as a whole', gzipSync(Buffer.concat(RECORDS))],
])('a WARC file, %s, gives all that it holds', async (_, bytes) => {
  const path = saved('site.warc.gz', bytes);
  const { dir, files, outcome, settings } = await imported(path);
  const titles = Object.values(files).flatMap((text) => /<title>(.*?)</.exec(text)?.[1] ?? []);
  expect(titles.sort()).toEqual([
    'In Brotli',
    'In chunks',
    'Outside the section',
    'Start',
    'Stored plain',
    'The form',
    'Unlinked',
  ]);
  expect(files['/docs/b.png']).toBe(TWIN.body.toString('latin1'));
  expect(files['/docs/index.html']).toContain('href="../above/index.html"');
  expect(files['/docs/index.html']).toContain(`href="${at('/docs/never')}"`);
  expect(outcome).toMatchObject({ ending: 'ready', imported: { kind: 'warc', absent: 1 } });
  expect(settings.startUrls).toEqual([at('/docs/')]);
  expect(readFileSync(path).equals(bytes)).toBe(true);
  expect(existsSync(join(dir, '.sitefold/import'))).toBe(false);
});

test('an imported copy is updated from the site, which supplies what the archive lacked', async () => {
  const site = await serve({ '/': page('Start', links('/a', '/b')), '/a': page('A', 'now'), '/b': page('B') });
  const records = [response(site.url(), page('Start', links('/a', '/b'))), response(site.url('/a'), page('A', 'then'))];
  const { dir, job } = await planned(dirname(saved('archive/1.warc.gz', zipped(records))));
  const stopped = runOn(dir, job);
  stopped.stop();
  expect((await stopped.done).ending).toBe('stopped');
  expect((await runOn(dir, { kind: 'copy' }).done).counts.saved).toBe(2);
  expect(site.log).toEqual([]);
  const updated = await runOn(dir, { kind: 'update' }).done;
  expect([updated.ending, updated.counts.saved, updated.imported]).toEqual(['ready', 3, undefined]);
  expect(filesOf(dir)[`${site.folder}/a/index.html`]).toContain('now');
});

test('several captures of an address become its versions, each on its day', async () => {
  const on = (year, path, reply, time = '10:00') =>
    response(at(path), reply, { 'WARC-Date': `${year}-05-01T${time}:00Z` });
  const news = (text) => page('News', `<p>The harbour is ${text} today, says the master.</p>`);
  const records = [
    on(2021, '/', page('Start', links('/news', '/late'))),
    on(2021, '/news', news('frozen')),
    on(2021, '/news', news('thawing'), '10:30'),
    on(2021, '/late', page('Late')),
    on(2021, '/a.png', png('new')),
    on(2019, '/', page('Start', links('/news', '/late'))),
    on(2019, '/news', { ...page('Busy'), status: 503 }, '09:59'),
    on(2019, '/news', news('open')),
    on(2019, '/a.png', png('old')),
    on(2020, '/news', news('open')),
  ];
  const { dir, files, outcome } = await imported(saved('a.warc.gz', zipped(records)));
  expect([outcome.ending, files['/news/index.html']]).toEqual(['ready', news('thawing').body]);
  expect(files['/index.html']).toContain('href="late/index.html"');
  const { json, run } = terminal();
  expect((await json('history', dir)).runs.map((each) => `${each.kind} ${each.at.slice(0, 16)}`)).toEqual([
    'import 2019-05-01T10:00',
    'update 2021-05-01T10:00',
    'update 2021-05-01T10:30',
  ]);
  await run('restore', dir, '--at', '2020-01-01');
  expect(filesOf(dir)).toMatchObject({
    'old.test/news/index.html': news('open').body,
    'old.test/a.png': png('old').body.toString('latin1'),
  });
});

test('a large record is read in parts', async () => {
  const body = randomBytes(5 * 2 ** 20);
  const records = [
    response(at('/'), page('Start', links('/a.bin'))),
    response(at('/a.bin'), file('application/octet-stream', body)),
    response(at('/z'), page('Last')),
  ];
  const { files, outcome } = await imported(saved('a.warc.gz', zipped(records)));
  expect([outcome.ending, outcome.counts.saved, files['/a.bin'] === body.toString('latin1')]).toEqual([
    'ready',
    3,
    true,
  ]);
});

test('a cut or damaged archive gives what can be read, names the rest, and never a wrong page', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const pages = names.map((name) => page(name, `<p>${[...Array(150).keys()].map((n) => name + n * n).join(' ')}</p>`));
  const records = [
    response(at('/'), page('Start', links(...names))),
    ...names.map((name, n) => response(at(`/${name}`), pages[n])),
  ];
  const harm = fc.record({
    isPacked: fc.boolean(),
    isCut: fc.boolean(),
    victim: fc.integer({ min: 1, max: 4 }),
    share: fc.integer({ min: 2, max: 95 }),
  });
  async function holds({ isPacked, isCut, victim, share }) {
    const parts = records.map((each) => (isPacked ? gzipSync(each) : each));
    const place = Math.floor((parts[victim].length * share) / 100);
    const rest = isCut ? [] : [parts[victim].subarray(place + 9), ...parts.slice(victim + 1)];
    const bytes = Buffer.concat([...parts.slice(0, victim), parts[victim].subarray(0, place), ...rest]);
    const { files, outcome, gaps } = await imported(saved(isPacked ? 'a.warc.gz' : 'a.warc', bytes));
    for (const [n, name] of names.entries()) {
      const isLost = isCut ? n + 1 >= victim : n + 1 === victim;
      if (!isLost || files[`/${name}/index.html`]) expect(files[`/${name}/index.html`]).toBe(pages[n].body);
    }
    if (outcome.counts.saved < 5)
      expect(gaps.flatMap(({ examples }) => examples.map(({ url }) => url))).toContain(at(`/${names[victim - 1]}`));
  }
  await fc.assert(fc.asyncProperty(harm, holds), { seed: 5, numRuns: 30 });

  const { gaps, outcome } = await imported(
    saved('a.warc.gz', zipped([response(at('/'), page('Alone')), records[1]]).subarray(0, -300)),
  );
  expect(outcome.ending).toBe('gaps');
  expect(JSON.stringify(gaps)).toContain('a.warc.gz is cut short');
});

test('a cut WACZ file gives the pages before the cut', async () => {
  const { made } = await copiedSite();
  const to = join(tempDir(), 'a.wacz');
  await exportCopy(made.dir, { format: 'wacz', to });
  const { outcome, files } = await imported(saved('cut.wacz', readFileSync(to).subarray(0, 6000)));
  expect([outcome.ending, files['/index.html']]).toEqual(['gaps', expect.stringContaining('Travel')]);
});

test('what is no archive is refused by name', async () => {
  await expect(describeArchive(join(tempDir(), 'none'))).rejects.toThrow('does not exist');
  await expect(describeArchive(tempDir())).rejects.toThrow('is not an HTTrack project');
  await expect(describeArchive(saved('a.txt', 'hello'))).rejects.toThrow('is not an HTTrack project');
  for (const bytes of ['', gzipSync('hello'), 'PK\x03\x04 and no more']) {
    await expect(describeArchive(saved('a.warc.gz', bytes))).rejects.toThrow('holds no page or file');
  }
});
