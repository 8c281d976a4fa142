import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Store } from '../../main/engine/store/store.ts';
import { copy, project } from '../support/copy.ts';
import { links, page, png, serve } from '../support/site.ts';

const COPY = { kind: 'copy' };
const PATHS = Array.from({ length: 30 }, (_, n) => `/p${n}.html`);

/** A site of 31 pages that calls `atTenth` when its tenth inner page is asked for. */
async function siteWith(atTenth) {
  let asked = 0;
  const inner = (path) => () => {
    if (++asked === 10) atTenth();
    return page(path, links('/', ...PATHS));
  };
  return serve({
    '/': page('Start', links(...PATHS)),
    ...Object.fromEntries(PATHS.map((path) => [path, inner(path)])),
  });
}

test('stopping leaves no dead link, and resuming makes the whole copy', async () => {
  const site = await siteWith(() => run.stop());
  const made = project(site, { connections: 1 });
  const run = made.start();
  expect(await run.done).toMatchObject({ ending: 'stopped', halt: 'user' });
  expect(made.text(site.url())).toContain(`href="${site.url('/p29.html')}"`);
  await made.run();
  expect(site.requests('/p0.html')).toHaveLength(1);
  expect(made.files()).toEqual((await copy(site)).files());
});

test('a lost network halts the run without spending the queue', async () => {
  const site = await siteWith(() => site.stop());
  const made = await copy(site, { connections: 2, retries: 1 });
  expect(made.outcome).toMatchObject({ ending: 'stopped', halt: 'network-lost', counts: { failed: 0 } });
  expect(made.text(site.url())).toContain(`href="${site.url('/p29.html')}"`);
  await site.restart();
  expect(await made.run()).toMatchObject({ ending: 'ready', counts: { saved: 31 } });
});

test('a watched run waits for the network, and goes on by itself', async () => {
  const site = await siteWith(() => site.stop());
  let pausedBy;
  const run = project(site, { retries: 0 }).start(
    COPY,
    {},
    { attended: true, onProgress: (progress) => (pausedBy = progress.pausedBy) },
  );
  await vi.waitFor(() => expect(pausedBy).toBe('network-lost'), 20_000);
  await site.restart();
  expect(await run.done).toMatchObject({ ending: 'ready', counts: { saved: 31 } });
});

test.each([
  ['continues where it broke off', false],
  ['starts again if the file has changed', true],
])('a large download %s', async (_, changes) => {
  let [bytes, etag] = [Buffer.concat([Buffer.alloc(64), randomBytes(3_000_000)]), '"one"'];
  const site = await serve({
    '/': page('Start', links('/big.bin')),
    '/big.bin': ({ headers }, response) => {
      const from = headers['if-range'] === etag ? Number(/\d+/.exec(headers.range)) : 0;
      const range = from && { 'content-range': `bytes ${from}-${bytes.length - 1}/${bytes.length}` };
      response.writeHead(from ? 206 : 200, { etag, 'content-length': bytes.length - from, ...range });
      if (headers.range) response.end(bytes.subarray(from));
      else response.write(bytes.subarray(0, 2_000_000), () => response.socket.end());
    },
  });
  const made = await copy(site, { retries: 0 });
  expect(made.row(site.url('/big.bin')).state).toBe('failed');
  if (changes) [bytes, etag] = [Buffer.concat([Buffer.alloc(64), randomBytes(2_500_000)]), '"two"'];
  expect((await made.run()).ending).toBe('ready');
  expect(Number(/\d+/.exec(site.requests('/big.bin')[1].headers.range))).toBeGreaterThan(1_000_000);
  expect(readFileSync(join(made.dir, site.folder, 'big.bin')).equals(bytes)).toBe(true);
});

test('files that a power cut left short are made whole', async () => {
  const site = await serve({ '/': page('Start', '<img src="/a.png">'), '/a.png': png() });
  const made = await copy(site);
  const whole = made.files();
  const store = Store.write(made.dir);
  store.meta.set('running', true);
  store.commit();
  store.close();
  for (const name of ['index.html', 'a.png']) truncateSync(join(made.dir, site.folder, name));
  await made.run();
  expect(made.files()).toEqual(whole);
});

test('a second run on one project is refused by name', async () => {
  const made = project(await serve({ '/': () => {} }));
  const run = made.start();
  expect(() => made.start()).toThrow(`process ${process.pid}`);
  run.stop();
  await run.done;
});

test.each([
  ['store.db', (path) => writeFileSync(path, 'not a database, but long enough to have been one'.repeat(9))],
  ['store.db', (path) => truncateSync(path, 20_000)],
  ['store.db', (path) => truncateSync(path)],
  ['store.db', (path) => rmSync(path)],
  ['project.json', (path) => truncateSync(path, 40)],
  ['project.json', (path) => rmSync(path)],
])('a damaged %s is named, and the files are left alone', async (name, damage) => {
  const made = await copy(await serve({ '/': page('Start') }));
  const before = made.files();
  damage(join(made.dir, '.sitefold', name));
  await expect(made.run()).rejects.toThrow(new RegExp(`${name}.* is damaged`));
  expect(made.files()).toEqual(before);
});
