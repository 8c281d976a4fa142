import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { terminal } from '../support/cli.ts';
import { filesOf } from '../support/copy.ts';
import { file, status } from '../support/site.ts';
import { article, copiedStories, laidOut } from '../support/stories.ts';

async function twiceUpdated() {
  const stories = await copiedStories(3);
  stories.site.add({ '/0': article('second') });
  await stories.update();
  stories.site.add({ '/0': article('third'), '/1': laidOut('Sold out', '<p>No more tickets.</p>') });
  await stories.update();
  await stories.site.stop();
  return { ...stories, user: terminal(), dir: stories.made.dir };
}

test('runs and versions are listed, compared, restored, exported and forgotten', async () => {
  const { user, dir, site, text, before } = await twiceUpdated();
  expect((await user.run('history', dir)).stdout).toMatch(
    /1 .*Copied 4 files.*\n.*2 .*1 changed.*\n.*3 .*1 kept as before/,
  );
  expect((await user.json('history', dir, '/1')).versions).toMatchObject([
    { state: 'shown' },
    { state: 'held', reason: 'lost-text' },
  ]);
  expect((await user.run('diff', dir, '/1')).stdout).toContain('+ No more tickets.');
  expect((await user.run('diff', dir, '/0', '--from', '1', '--to', '2')).stdout).toMatch(
    /- On story0x[\s\S]*\+ On second/,
  );
  expect(await user.json('diff', dir, '--from', '1')).toMatchObject([{ url: site.url('/0'), kind: 'changed' }]);

  await user.run('export', dir, '--at', '1', '--to', 'past');
  expect(filesOf(join(user.cwd, 'past'))[`${site.folder}/0/index.html`]).toBe(before[`${site.folder}/0/index.html`]);
  expect([readdirSync(user.cwd), text('/0')]).toEqual([['past'], expect.stringContaining('third')]);

  const [shown] = (await user.run('history', dir)).stdout.match(/\d{4}-\S+ \S+(?=.*\n$)/);
  expect(await user.json('diff', dir, '--from', shown)).toEqual([]);
  await user.run('accept', dir);
  await user.run('restore', dir, '--at', '2', '/0');
  expect([text('/0'), text('/1')]).toEqual([
    expect.stringContaining('second'),
    expect.stringContaining('No more tickets'),
  ]);
  expect((await user.run('forget', dir, '--before', '2999-01-01', '--dry-run')).stdout).toContain(
    'This deletes 3 old versions',
  );
  await user.run('forget', dir, '--before', '2999-01-01');
  expect((await user.json('history', dir)).runs).toMatchObject([{ id: 5 }]);
  expect((await user.run('verify', dir)).status).toBe(0);
});

test.each([
  ['9', 2, 'no run 9'],
  ['2031-02-31', 2, 'neither a run'],
  ['last week', 2, 'neither a run'],
  ['2001-01-01', 1, 'nothing from 2001-01-01'],
])('restoring at %s is refused with the cause', async (at, status, words) => {
  const { made } = await copiedStories(1);
  expect(await terminal().run('restore', made.dir, '--at', at)).toMatchObject({
    status,
    stderr: expect.stringContaining(words),
  });
});

test.for(['format-1', 'format-2'])(
  'a copy of %s on a read-only disk can be read in every way',
  async (fixture, { skip }) => {
    const user = terminal();
    const disk = join(user.cwd, 'disk');
    const mount = (...args) => spawnSync('mount', [...args, disk]).status === 0;
    mkdirSync(disk);
    skip(!mount('-t', 'tmpfs', 'tmpfs'), 'mounting a disk needs root on Linux');
    onTestFinished(() => void spawnSync('umount', ['--lazy', disk]));
    cpSync(join(import.meta.dirname, '../fixtures', fixture), disk, { recursive: true });
    mount('-o', 'remount,ro');
    for (const [verb, ...rest] of [
      ['report'],
      ['verify'],
      ['history'],
      ['export', '--to', 'a.zip'],
      ['export', '--to', 'b', '--at', '1'],
    ]) {
      expect(await user.run(verb, disk, ...rest), verb).toMatchObject({ status: 0, stderr: '' });
    }
    expect((await user.run('search', disk, 'harvest')).stdout).toContain('Apples');
    const server = user.start('serve', disk);
    await expect.poll(() => server.output.stdout, { timeout: 20_000 }).toContain('http');
    expect(await (await fetch(server.output.stdout.trim())).text()).toContain('Orchard');
    expect(await user.run('update', disk)).toMatchObject({ status: 1, stderr: expect.stringMatching(/read-only/) });
  },
);

test('undo is not suggested where it would take back an earlier run', async () => {
  const { site, made, update } = await copiedStories(3);
  site.add({ '/0': article('second') });
  await update();
  site.add({ '/1': laidOut('Sold out', '<p>No more tickets.</p>') });
  for (const [verb, ...rest] of [['update'], ['restore', '--at', '2']])
    expect((await terminal().run(verb, made.dir, ...rest)).stdout).not.toContain('undo');
});

test("the site's version of an edited download is fetched again when it is asked for", async () => {
  const { site, made, text } = await copiedStories(0, { '/a.txt': file('text/plain', 'Theirs') });
  appendFileSync(join(made.dir, made.row(site.url('/a.txt')).path), ' and mine');
  const user = terminal();
  expect([(await user.run('accept', made.dir, '/a.txt')).status, text('/a.txt')]).toEqual([0, 'Theirs']);
  await user.run('undo', made.dir);
  expect(text('/a.txt')).toBe('Theirs and mine');
});

test('a page that moved is restored by its old address, and one that came later is not removed', async () => {
  const { site, made, update, text } = await copiedStories(2);
  site.add({ '/0': status(301, { location: '/new' }), '/new': article('story0x', undefined, '<p>An addition.</p>') });
  await update();
  const restore = (path) => terminal().run('restore', made.dir, '--at', '1', path);
  expect(await restore('/new')).toMatchObject({ status: 1, stderr: expect.stringContaining('did not have') });
  await restore('/0');
  expect([text('/0'), text('/new')].map((page) => page.includes('An addition'))).toEqual([false, true]);
});
