import { chmodSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportCopy } from '../../main/engine/export/export.ts';
import { verifyCopy } from '../../main/engine/verify/verify.ts';
import { copy } from '../support/copy.ts';
import { alterFs, holdOpen, systemError } from '../support/other-disks.ts';
import { file, links, page, serve, tempDir } from '../support/site.ts';

const version = (n) => ({
  '/': page('Home', links('/a.html', '/b.html', '/c.pdf')),
  '/a.html': page('A', `Version ${n}`),
  '/b.html': page('B', `Version ${n}`),
  '/c.pdf': file('application/pdf', `%PDF-1.4\nVersion ${n}\n%%EOF\n`),
});

const versionsIn = (made) =>
  Object.entries(made.files()).flatMap(([path, text]) => {
    const number = /Version (\d)/.exec(text)?.[1];
    return number ? `${path.split('/')[1]} ${number}` : [];
  });

test('a file that is held for a moment is waited for, and one that stays open is a gap until it is closed', async () => {
  const site = await serve(version(1));
  const made = await copy(site);
  site.replace(version(2));
  let close = holdOpen('a.html', 2);
  expect(await made.run({ kind: 'update' })).toMatchObject({ ending: 'ready' });
  close();

  site.replace(version(3));
  const closePage = holdOpen('a.html');
  close = holdOpen('c.pdf');
  expect(await made.run({ kind: 'update' })).toMatchObject({ ending: 'gaps', gaps: 2 });
  expect(versionsIn(made)).toEqual(['a.html 2', 'b.html 3', 'c.pdf 2']);
  expect((await verifyCopy(made.dir)).gaps).toContainEqual(
    expect.objectContaining({ reason: 'file-in-use', count: 2 }),
  );
  await made.run({ kind: 'undo' });
  close();
  closePage();

  expect(await made.run({ kind: 'apply' })).toMatchObject({ ending: 'ready' });
  expect(versionsIn(made)).toEqual(['a.html 2', 'b.html 2', 'c.pdf 2']);
  expect((await verifyCopy(made.dir)).gaps).toEqual([]);
});

test("an export fills an empty folder, reaches a drive's root, and survives a virus scanner", async () => {
  const { dir } = await copy(await serve(version(1)));
  const drive = tempDir();
  const empty = join(drive, 'empty');
  mkdirSync(empty);
  chmodSync(empty, 0o750);
  const { ino, mode } = statSync(empty);
  await exportCopy(dir, { format: 'folder', to: empty });
  expect(statSync(empty)).toMatchObject({ ino, mode });
  expect(readdirSync(empty)).toContain('index.html');

  alterFs('mkdirSync', (make, path, options) => {
    if (path === drive) throw systemError('EPERM', path);
    return make(path, options);
  });
  holdOpen('.zip');
  await exportCopy(dir, { format: 'zip', to: join(drive, 'site.zip') });
  expect(statSync(join(drive, 'site.zip')).size).toBeGreaterThan(0);

  alterFs('copyFileSync', (_copy, from) => {
    throw systemError('EBUSY', from);
  });
  await expect(exportCopy(dir, { format: 'zip', to: join(drive, 'other.zip') })).rejects.toThrow(/other\.zip.*open/);
  expect(readdirSync(drive)).toEqual(['empty', 'site.zip']);
});
