import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deleteForGood } from '../../main/service/deleting.ts';
import { Library } from '../../main/service/library.ts';
import { findOwnFiles } from '../../main/service/own-files.ts';
import { copy } from '../support/copy.ts';
import { alterFs } from '../support/other-disks.ts';
import { page, serve, tempDir } from '../support/site.ts';

test('a copy is deleted whole where a listing shows its files as links, as in OneDrive', async () => {
  const { dir } = await copy(await serve({ '/': page('Home') }));
  mkdirSync(join(dir, '_sitefold'), { recursive: true });
  writeFileSync(join(dir, '_sitefold/replay.js'), '');
  const asLink = { isSymbolicLink: () => true, isFile: () => false, isDirectory: () => false };
  const restore = alterFs('readdirSync', (list, path) => list(path).map((name) => ({ name, ...asLink })));
  const files = await findOwnFiles(dir);
  restore();
  await deleteForGood(files);
  expect(existsSync(dir)).toBe(false);
});

test('a folder typed in another case is the same copy', async () => {
  const { dir } = await copy(await serve({ '/': page('Home') }));
  // Only the system's own realpath knows that two spellings are one folder.
  const otherCase = join(tempDir(), 'COPY');
  symlinkSync(dir, otherCase, 'junction');
  alterFs('realpathSync', (_real, path) => path);
  const library = new Library(new Map());
  expect(library.adopt(dir).id).toBe(library.adopt(otherCase).id);
});
