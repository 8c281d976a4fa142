import { rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { Store } from '../../main/engine/store/store.ts';
import { verifyCopy } from '../../main/engine/verify/verify.ts';
import { copiedSite } from '../export/support.ts';
import { copy } from '../support/copy.ts';
import { file, links, page, png, serve, status } from '../support/site.ts';

const counts = (groups) => Object.fromEntries(groups.map(({ reason, count }) => [reason, count]));

test('deleted and cut files are found, and the repair job restores them', async () => {
  const { site, made } = await copiedSite();
  const before = made.files();
  const whole = {
    files: Object.keys(before).length - 1,
    gaps: [],
    edited: [],
    brokenOnSite: [],
    leftOut: [],
    damaged: [],
  };
  expect(await verifyCopy(made.dir)).toEqual(whole);

  const at = (name) => join(made.dir, site.folder, name);
  rmSync(at('logo.png'));
  rmSync(at('guide'), { recursive: true });
  truncateSync(at('s.css'), 5);
  truncateSync(join(made.dir, 'index.html'), 300);
  truncateSync(at('large.txt'), 5000);
  const { gaps, damaged } = await verifyCopy(made.dir);
  expect(counts(gaps)).toEqual({ 'file-missing': 2, 'file-damaged': 3 });
  expect(gaps.flatMap(({ examples }) => examples)).toContainEqual({ url: site.url('/logo.png'), referrer: site.url() });

  site.log.length = 0;
  await made.run({ kind: 'repair', damaged });
  expect(await verifyCopy(made.dir)).toEqual(whole);
  expect(made.files()).toEqual(before);
  expect(site.requests('/s.css')).toEqual([]);
});

test('a link that leads nowhere, or online to something a page needs, is a gap', async () => {
  const site = await serve({ '/': page('Start', '<img src="/a.png">'), '/a.png': png() });
  const made = await copy(site);
  const { id, path } = made.row(site.url());
  const faults = ['lost.png', '/a.png', '../../a.png', site.url('/a.png'), site.url('/unknown.png')];
  const html = `<img src="a.png">${faults.map((src) => `<img src="${src}">`).join('')}${links(site.url('/elsewhere'))}`;
  writeFileSync(join(made.dir, path), html);
  const store = Store.write(made.dir);
  store.files.markWritten(store.addresses.byId(id), { bytes: html.length, checksum: crc32(html) });
  store.commit();
  store.close();

  const { gaps, damaged } = await verifyCopy(made.dir);
  expect(gaps).toEqual([
    { reason: 'link-broken', count: 5, examples: faults.map((url) => ({ url, referrer: site.url() })) },
  ]);
  await made.run({ kind: 'repair', damaged });
  expect((await verifyCopy(made.dir)).gaps).toEqual([]);
});

test('gaps are kept apart from what the site broke and the rules left out', async () => {
  const hrefs = ['/404', '/500', '/fake.pdf', '/private/a', '/notes.txt'];
  const site = await serve({
    '/': page('Start', `<img src="/fake.png"><img src="/404.png">${links(...hrefs)}`),
    '/500': status(500),
    '/fake.png': file('image/png', page('Oops').body),
    '/fake.pdf': file('application/pdf', page('Oops').body),
    '/notes.txt': file('text/plain', 'notes'),
  });
  const allowTypes = ['text/html', 'image/*', 'application/pdf'];
  const made = await copy(site, { retries: 0, filters: ['-*/private/*'], allowTypes });
  const { gaps, brokenOnSite, leftOut, damaged } = await verifyCopy(made.dir);
  expect(counts(gaps)).toEqual({ 'server-error': 1, 'html-instead': 1 });
  expect(counts(brokenOnSite)).toEqual({ 'not-found': 2, 'html-instead': 1 });
  expect(counts(leftOut)).toEqual({ filter: 1, 'type-not-allowed': 1 });
  expect(damaged).toEqual([]);
  expect(made.outcome).toMatchObject({ ending: 'gaps', gaps: 2 });
});
