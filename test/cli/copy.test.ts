import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { filesHolding, gate, terminal } from '../support/cli.ts';
import { links, page, png, serve, status } from '../support/site.ts';

const smallSite = () => ({
  '/': page('home', `${links('/a.html', '/b.html')}<img src="/i.png">`),
  '/a.html': page('first'),
  '/b.html': page('second'),
  '/i.png': png(),
});

test('copy says where the copy is and what is missing, and the printed command mends it', async () => {
  const site = await serve({ ...smallSite(), '/i.png': status(500) });
  const user = terminal();
  const { status: exit, stdout } = await user.run('copy', site.url(), '--out', 'my copy', '--retries', '0');
  expect(exit).toBe(0);
  expect(stdout).toContain('Copied, with 1 gap');
  expect(stdout).toContain(`${site.url('/i.png')}  (linked from ${site.url()})`);
  expect(stdout).toContain(join('my copy', 'index.html'));

  site.add({ '/i.png': png() });
  expect((await user.follow(stdout, '--retry')).stdout).toContain('Ready to read offline');
});

test.each([
  [['--depth', 'two'], '--depth'],
  [['--connections', '0'], '--connections'],
  [['--max-size', '20 apples'], '--max-size'],
  [['--filter', '*.zip'], '--filter'],
  [['--filter', '--gentle'], '--filter'],
  [['--sitemap', 'sitemap.xml'], '--sitemap'],
  [['--proxy', 'ftp://me:hunter2@proxy'], '--proxy'],
  [['--header', 'hunter2'], '--header'],
  [['--cookies', 'absent.txt'], '--cookies'],
  [['--dept', '1'], '--dept'],
])('%j exits 2, names the option and writes nothing', async (options, name) => {
  const user = terminal();
  const { status: exit, stderr } = await user.run('copy', 'http://127.0.0.1:1/', '--out', 'copy', ...options);
  expect(exit).toBe(2);
  expect(stderr).toContain(name);
  expect(stderr).not.toContain('hunter2');
  expect(readdirSync(user.cwd)).toEqual([]);
});

test("a folder with other people's files is refused", async () => {
  const user = terminal();
  mkdirSync(join(user.cwd, 'mine'));
  writeFileSync(join(user.cwd, 'mine/index.html'), 'mine');
  const { status: exit, stdout } = await user.run('copy', 'http://127.0.0.1:1/', '--out', 'mine', '--json');
  expect([exit, JSON.parse(stdout).error.code]).toEqual([1, 'folder-not-empty']);
  expect(readdirSync(join(user.cwd, 'mine'))).toEqual(['index.html']);
});

test('a folder takes a corrected address, continues the same one, and refuses another', async () => {
  const site = await serve(smallSite());
  const user = terminal();
  const mistyped = await user.run('copy', site.url('/nope/'), '--out', 'copy', '--depth', '0');
  expect(mistyped.status).toBe(1);
  expect(mistyped.stdout).toContain('Nothing was saved, because the site has no such page');

  const limited = await user.run('copy', site.url(), '--out', 'copy', '--max-pages', '2');
  expect(limited.status).toBe(0);
  expect(limited.stdout).toContain('sitefold resume copy --max-pages none');

  const whole = await user.json('copy', site.url(), '--out', 'copy', '--max-pages', 'none');
  expect(whole).toMatchObject({ ending: 'ready', counts: { pages: 3 } });
  expect(site.requests('/')).toHaveLength(1);

  const other = await user.run('copy', site.url('/a.html'), '--out', 'copy');
  expect(other.status).toBe(1);
  expect(other.stderr).toContain(`holds a copy of ${site.url()}`);
});

test('resume applies options offline, and takes each kind back', async () => {
  const site = await serve({ '/': page('home', links('/p?sid=1', '/p?sid=2')), '/p': page('one page') });
  const user = terminal();
  await user.run('copy', site.url(), '--out', 'copy');
  const usual = user.settings('copy');
  site.log.length = 0;

  const options = ['--strip-query', 'sid', '--no-robots', '--max-size', '2G', '--no-render', '--user-agent', 'Me'];
  expect((await user.json('resume', 'copy', '--offline', ...options)).counts).toMatchObject({
    pages: 2,
    duplicates: 1,
  });
  expect(site.log).toEqual([]);
  expect(user.settings('copy')).toMatchObject({ obeyRobots: false, maxSize: 2 ** 31, render: 'never' });

  const undoing = ['--strip-query', '', '--robots', '--max-size', 'none', '--auto-render', '--user-agent', ''];
  expect((await user.json('resume', 'copy', ...undoing)).counts.pages).toBe(3);
  expect(user.settings('copy')).toEqual(usual);
});

test('a suggested rule is printed with the rules already there, and ends an endless site', async () => {
  let visits = 0;
  const site = await serve({
    '/robots.txt': status(404),
    '/sitemap.xml': status(404),
    '*': ({ path }) =>
      page(path, links(...['/', '/a', '/b'].map((to) => `${to}?sid=${(++visits * 7919e9).toString(36)}`))),
  });
  const user = terminal();
  const running = user.start('copy', site.url(), '--out', 'copy', '--everything', '--strip-query', 'other.test/*=ref');
  await vi.waitFor(() => expect(running.output.stderr).toContain('Add the rule'), 20_000);
  running.child.kill('SIGINT');
  const { stderr } = await running.ended;
  expect((await user.follow(stderr, '--strip-query')).stdout).toContain('3 pages');
  expect(user.settings('copy').stripQuery).toEqual([expect.stringContaining('sid'), 'other.test/*=ref']);
});

test.each(['SIGINT', 'SIGTERM'])('%s stops and keeps, and a second process is refused meanwhile', async (signal) => {
  const slow = gate(page('second'));
  const site = await serve({ ...smallSite(), '/b.html': slow.route });
  const user = terminal();
  const running = user.start('copy', site.url(), '--out', 'copy');
  await slow.reached;
  const second = await user.run('resume', 'copy');
  expect(second.status).toBe(1);
  expect(second.stderr).toContain(`process ${running.child.pid}`);

  running.child.kill(signal);
  const stopped = await running.ended;
  expect(stopped.status).toBe(130);
  expect(filesHolding(join(user.cwd, 'copy', site.folder), '<h1>home')).toHaveLength(1);

  slow.open();
  expect((await user.follow(stopped.stdout, 'resume')).stdout).toContain('3 pages');
});

test('a rule that can never win is flagged', async () => {
  const site = await serve(smallSite());
  const { stderr } = await terminal().run(
    'copy',
    site.url(),
    '--out',
    'copy',
    '--strip-query',
    'a',
    '--strip-query',
    'b',
  );
  expect(stderr).toContain('--strip-query "a" can never win');
});

test('a closed pipe does not stop the work', async () => {
  const site = await serve(smallSite());
  const user = terminal();
  for (const args of [
    ['copy', site.url(), '--out', 'copy'],
    ['report', 'copy', '--json'],
  ]) {
    const { child, ended } = user.start(...args);
    child.stdout.destroy();
    expect(await ended).toMatchObject({ status: 0, stderr: '' });
  }
});

test('demo picks a free folder, and can be updated later', async () => {
  const user = terminal();
  mkdirSync(join(user.cwd, 'sitefold-demo'));
  const { counts } = await user.json('demo');
  expect(existsSync(join(user.cwd, 'sitefold-demo-2/index.html'))).toBe(true);
  expect(Math.min(counts.duplicates, counts.rejected, counts.sitemapDrops)).toBeGreaterThan(0);
  expect(await user.run('update', 'sitefold-demo-2')).toMatchObject({ status: 0 });
});
