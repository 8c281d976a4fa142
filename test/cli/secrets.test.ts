import { cpSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { settingsSchema } from '../../app/project.ts';
import { NO_SECRETS } from '../../main/engine/fetch/secrets.ts';
import { createProject, readProject, writeProject } from '../../main/engine/project.ts';
import { startRun } from '../../main/engine/run.ts';
import { SecretStore } from '../../main/service/secret-store.ts';
import { filesHolding, filesIn, terminal } from '../support/cli.ts';
import { links, page, redirect, serve, status } from '../support/site.ts';

const SECRET = 'hunter2-secret';
const members = () => serve({ '/': page('home', links('/a.html')), '/a.html': page('first') });

test('secrets reach the site on every run, and rest only in a private file until logout', async () => {
  const site = await members();
  const user = terminal();
  writeFileSync(join(user.cwd, 'cookies.txt'), `127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t${SECRET}\n`);
  const url = site.url().replace('//', `//me:${SECRET}@`);
  const outputs = [
    await user.run('copy', url, '--out', 'copy', '--header', `X-Key: ${SECRET}`, '--cookies', 'cookies.txt'),
    await user.run('update', 'copy'),
    await user.run('report', 'copy'),
  ];
  expect(site.requests('/a.html').at(1).headers).toMatchObject({
    'x-key': SECRET,
    cookie: `session=${SECRET}`,
    authorization: `Basic ${btoa(`me:${SECRET}`)}`,
  });
  expect(JSON.stringify(outputs)).not.toContain(SECRET);
  expect(filesHolding(join(user.cwd, 'copy'), SECRET)).toEqual([]);
  const [stored, ...others] = filesIn(user.home);
  expect([statSync(stored).mode & 0o777, others]).toEqual([0o600, []]);

  await user.run('logout', 'copy');
  site.log.length = 0;
  await user.run('update', 'copy');
  expect(JSON.stringify(site.requests('/a.html')[0].headers)).not.toContain(SECRET);
  expect(filesIn(user.home)).toEqual([]);
});

test('a folder edited by someone else cannot send them elsewhere', async () => {
  const site = await members();
  const elsewhere = await serve({ '*': page('elsewhere') });
  const user = terminal();
  await user.run('copy', site.url(), '--out', 'copy', '--header', `X-Key: ${SECRET}`);
  const dir = join(user.cwd, 'copy');
  const project = readProject(dir);
  for (const change of [{ startUrls: [site.url(), elsewhere.url()] }, { proxy: elsewhere.url('') }]) {
    writeProject(dir, { ...project, settings: { ...project.settings, ...change } });
    const { status, stderr } = await user.run('update', 'copy');
    expect(status).toBe(1);
    expect(stderr).toContain(elsewhere.host);
  }
  expect(elsewhere.log).toEqual([]);
});

test('secrets that the desktop app encrypted are explained, and can be given again', async () => {
  const site = await members();
  const user = terminal();
  await user.run('copy', site.url(), '--out', 'copy');
  vi.stubEnv('SITEFOLD_HOME', user.home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const desktop = new SecretStore({
    encrypt: async (text) => Buffer.from(text).reverse(),
    decrypt: async (bytes) => bytes.reverse().toString(),
  });
  const copy = { dir: join(user.cwd, 'copy'), project: readProject(join(user.cwd, 'copy')) };
  const secrets = { ...NO_SECRETS, headers: [['X-Key', SECRET]] };
  await desktop.save(copy, secrets);
  expect(readFileSync(filesIn(user.home)[0], 'utf8')).not.toContain(SECRET);
  expect(await desktop.load(copy)).toEqual(secrets);

  expect((await user.run('update', 'copy')).stderr).toContain('encrypted by the desktop app');
  expect((await user.run('update', 'copy', '--header', 'X-Key: new')).status).toBe(0);
  expect(site.requests('/a.html').at(-1).headers['x-key']).toBe('new');
});

test.each([
  ['127.0.0.1', 1000, 'has expired'],
  ['other.test', 0, 'no cookie is for 127.0.0.1'],
])('a cookie for %s that expires at %i is of no use, and the user is told', async (host, expiry, cause) => {
  const user = terminal();
  writeFileSync(join(user.cwd, 'cookies.txt'), `${host}\tFALSE\t/\tFALSE\t${expiry}\tid\t1\n`);
  const output = await user.run('copy', (await members()).url(), '--out', 'copy', '--cookies', 'cookies.txt');
  expect(output).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});

test('a token in a start address, and what the site echoes, stay out of the folder and its archive', async () => {
  const guarded =
    (name) =>
    ({ headers }) => ({
      ...page(name, links(`/a.html?access_token=${SECRET}`)),
      headers: { 'content-type': 'text/html', authorization: 'Bearer hunter2-renewed', etag: `"${headers['x-key']}"` },
    });
  const site = await serve({
    [`/?access_token=${SECRET}`]: guarded('home'),
    [`/a.html?access_token=${SECRET}`]: guarded('first'),
  });
  const user = terminal();
  writeFileSync(join(user.cwd, 'headers.txt'), '\ufeff# mine\r\nX-Key: hunter2-header \r\n\r\n');
  const outputs = [
    await user.json('copy', site.url(`/?access_token=${SECRET}`), '--out', 'copy', '--header', '@headers.txt'),
    await user.json('update', 'copy'),
    await user.run('export', 'copy', '--to', 'all.warc'),
    await user.json('report', 'copy'),
  ];
  expect(outputs.slice(0, 3)).toMatchObject([
    { ending: 'ready', counts: { pages: 2 } },
    { ending: 'ready' },
    { status: 0 },
  ]);
  expect(site.log.at(-1).headers['x-key']).toBe('hunter2-header');
  expect(JSON.stringify(outputs)).not.toContain('hunter2');
  expect(filesHolding(user.cwd, 'hunter2')).toEqual([join(user.cwd, 'headers.txt')]);
});

test.each([
  [['copy', 'site.test', '--out', 'copy', '--header', 'Authorization:', 'Bearer', SECRET], 'quotes'],
  [['update', 'copy', '--header', 'Authorization:Bearer', SECRET], 'quotes'],
  [['copy', `http://ann:2024/${SECRET}@site.test/`, '--out', 'copy'], '%2F'],
])('%j is refused without showing the secret', async (args, advice) => {
  const user = terminal();
  const { status, stdout, stderr } = await user.run(...args);
  expect([status, filesIn(user.cwd)]).toEqual([2, []]);
  expect(stderr).toContain(advice);
  expect(stdout + stderr).not.toContain(SECRET);
});

test('a duplicate has secrets of its own, and without any goes on only after logout', async () => {
  const site = await members();
  const user = terminal();
  const keyOn = async (...args) => {
    expect((await user.run('update', ...args)).status).toBe(0);
    return site.requests('/').at(-1).headers['x-key'];
  };
  await user.run('copy', site.url(), '--out', 'copy', '--header', 'X-Key: first');
  for (const name of ['twin', 'guest']) cpSync(join(user.cwd, 'copy'), join(user.cwd, name), { recursive: true });
  expect(await user.run('update', 'guest')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('made signed in'),
  });
  await user.run('logout', 'guest');
  expect(await keyOn('guest')).toBeUndefined();
  expect(await keyOn('twin', '--header', 'X-Key: second')).toBe('second');
  renameSync(join(user.cwd, 'copy'), join(user.cwd, 'moved'));
  expect(await keyOn('moved')).toBe('first');

  rmSync(join(user.cwd, 'twin'), { recursive: true });
  expect((await user.run('logout', 'twin')).status).toBe(0);
  expect([filesHolding(user.home, 'second').length, filesHolding(user.home, 'first').length]).toEqual([0, 1]);
});

test('an update whose start address now leads away from the credentials fails', async () => {
  const [site, elsewhere] = [await members(), await serve({ '*': page('guest') })];
  const user = terminal();
  await user.run('copy', site.url(), '--out', 'copy', '--header', `X-Key: ${SECRET}`);
  site.replace({ '/robots.txt': status(404), '*': redirect(elsewhere.url()) });
  expect(await user.run('update', 'copy')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('would go unused'),
  });
  expect(JSON.stringify(elsewhere.log)).not.toContain(SECRET);
});

test('a copy that an earlier version left with a token and echoed headers is cleaned, and still updates', async () => {
  const query = `?access_token=${SECRET}`;
  const site = await serve({
    [`/${query}`]: page('home', links(`/a.html${query}`)),
    [`/a.html${query}`]: page('first'),
  });
  const user = terminal();
  const dir = join(user.cwd, 'copy');
  // The engine alone takes an address as it is given.
  createProject(dir, settingsSchema.parse({ startUrls: [site.url(`/${query}`)] }));
  await startRun({ dir, job: { kind: 'copy' }, secrets: NO_SECRETS, attended: false, onProgress() {}, onSecrets() {} })
    .done;
  {
    using db = new DatabaseSync(join(dir, '.sitefold/store.db'));
    db.exec(`DELETE FROM meta WHERE name = 'holdsNoSecrets';
      UPDATE captures SET headers = json_set(headers, '$.authorization', 'Bearer hunter2-renewed')`);
  }
  expect(filesHolding(dir, SECRET).length).toBeGreaterThan(1);

  await user.run('resume', 'copy', '--offline');
  expect(filesHolding(dir, 'hunter2')).toEqual([]);
  expect((await user.run('verify', 'copy')).status).toBe(0);
  expect((await user.run('update', 'copy')).stdout).toContain('Nothing has changed');
  expect(site.requests('/a.html').length).toBeGreaterThan(1);
  expect(new Set(site.requests('/a.html').map(({ url }) => url))).toEqual(new Set([`/a.html${query}`]));
});
