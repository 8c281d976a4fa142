import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { terminal } from '../support/cli.ts';
import { file, links, page, png, serve, status } from '../support/site.ts';

async function copied(more = {}) {
  const site = await serve({
    '/': page('home', `${links('/a.html', '/a.html?utm_source=x', '/b.html', '/paper.pdf')}<img src="/i.png">`),
    '/a.html': page('first', '<p>Old words about otters</p>'),
    '/b.html': page('second'),
    '/paper.pdf': file('application/pdf', '<!doctype html><title>No paper</title><p>Sorry'),
    '/i.png': png(),
    ...more,
  });
  const user = terminal();
  await user.run('copy', site.url(), '--out', 'copy');
  return { site, user, saved: (name) => join(user.cwd, 'copy', site.folder, name) };
}

test('report, why and keep tell and overrule the rules', async () => {
  const { site, user } = await copied();
  expect((await user.run('report', 'copy')).stdout).toMatch(
    /Duplicates \(1\)[\s\S]*utm_source[\s\S]*Type mismatches \(1\)/,
  );
  expect((await user.run('report', 'copy', '--csv', 'mime')).stdout).toContain(`${site.url('/paper.pdf')},rejected`);

  const why = await user.run('why', 'copy', '/paper.pdf');
  expect(why.stdout).toContain('text/html, declared as application/pdf');
  expect((await user.follow(why.stdout, 'keep')).status).toBe(0);
  expect((await user.json('report', 'copy')).files.map(({ url }) => url)).toContain(site.url('/paper.pdf'));
});

test('an update can be listed, compared, undone and pruned', async () => {
  const { site, user, saved } = await copied();
  site.add({ '/a.html': page('first', '<p>New words</p>'), '/b.html': status(404) });
  expect((await user.run('update', 'copy')).stdout).toContain('0 new, 1 changed, 1 no longer on the site');

  const { stdout } = await user.run('report', 'copy', '--changes');
  expect(stdout).toContain(`gone     ${site.url('/b.html')}`);
  expect((await user.follow(stdout, 'diff')).stdout).toContain('- Old words about otters\n+ New words');

  await user.run('undo', 'copy');
  expect(readFileSync(saved('a.html'), 'utf8')).toContain('otters');

  await user.run('update', 'copy');
  expect(existsSync(saved('b.html'))).toBe(true);
  await user.run('prune', 'copy');
  expect(existsSync(saved('b.html'))).toBe(false);

  await site.stop();
  expect((await user.run('update', 'copy', '--retries', '0')).status).toBe(1);
});

test('verify fails on a lost file until it is repaired', async () => {
  const { user, saved } = await copied();
  rmSync(saved('i.png'));
  const failed = await user.run('verify', 'copy');
  expect(failed.status).toBe(1);
  expect((await user.follow(failed.stdout, '--repair')).status).toBe(0);
  expect(readFileSync(saved('i.png'))).toEqual(png().body);
});

test("search shows a site's control characters as text", async () => {
  const { user } = await copied({ '/b.html': page('\x1b[2J\u009b31m\u202eotters') });
  for (const json of [[], ['--json']]) {
    const { stdout } = await user.run('search', 'copy', 'otters', ...json);
    expect(stdout).toContain('b.html');
    expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
});

test("search --library looks in each of the app's copies, and names one that is gone", async () => {
  const user = terminal();
  expect((await user.run('search', '--library', 'otter')).stderr).toContain('no copies in its library');
  const site = await serve({ '/': page('River', '<p>An otter swims</p>') });
  await user.run('copy', site.url(), '--out', 'river');
  const copies = ['lost', 'river'].map((name) => ({ id: crypto.randomUUID(), name, folder: join(user.cwd, name) }));
  writeFileSync(join(user.home, 'settings.json'), JSON.stringify({ copies }));
  const { stdout, stderr } = await user.run('search', '--library', 'otter', 'swims');
  expect([stdout, stderr]).toEqual([
    expect.stringContaining('river: River'),
    expect.stringContaining('lost was not searched'),
  ]);
  expect((await user.run('search', 'river')).status).toBe(2);
});

test('export overwrites nothing, and serve prints its address first', async () => {
  const { site, user } = await copied();
  expect(await user.json('export', 'copy', '--to', 'copy.zip')).toMatchObject({ format: 'zip' });
  expect((await user.run('export', 'copy', '--to', 'copy.zip')).status).not.toBe(0);

  const { output, child, ended } = user.start('serve', 'copy');
  await vi.waitFor(() => expect(output.stdout).toMatch(/^http:.*\n/), 20_000);
  expect(await (await fetch(`${output.stdout.trim()}${site.folder}/a.html`)).text()).toContain('otters');
  child.kill('SIGINT');
  expect((await ended).status).toBe(130);
});
