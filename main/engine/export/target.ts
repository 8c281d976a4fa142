import { randomBytes } from 'node:crypto';
import {
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { Refusal } from '../../../app/errors.ts';

/** The path with links resolved, as far as it exists. */
function realPath(path: string): string {
  const parent = dirname(path);
  if (existsSync(path)) return realpathSync.native(path);
  return parent === path ? path : join(realPath(parent), basename(path));
}

function refuseTaken(path: string, isFolder: boolean): void {
  const there = lstatSync(path, { throwIfNoEntry: false });
  if (!there || (isFolder && there.isDirectory() && readdirSync(path).length === 0)) return;
  throw new Refusal(
    'folder-not-empty',
    `${path} already exists, and an export overwrites nothing. Choose another name.`,
  );
}

/** Has `write` make the export under a temporary name beside `to`, which it gets only once it is whole. */
export async function writeWhole<Result>(
  { dir, to, isFolder }: { dir: string; to: string; isFolder: boolean },
  write: (draft: string) => Promise<Result>,
): Promise<Result> {
  if (!to.trim()) throw new Refusal('bad-input', 'An export needs a path to write to.');
  const path = realPath(resolve(to));
  const fromProject = relative(realPath(resolve(dir)), path);
  if (fromProject.split(sep)[0] !== '..' && !isAbsolute(fromProject)) {
    throw new Refusal('bad-input', `${to} is inside the copy itself. Choose a place outside ${dir}.`);
  }
  refuseTaken(path, isFolder);

  mkdirSync(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.sitefold-export-${randomBytes(6).toString('hex')}`);
  try {
    const result = await write(draft);
    refuseTaken(path, isFolder);
    // Renaming replaces a file without asking, so the name is claimed first. It never replaces a folder's contents.
    if (!isFolder) closeSync(openSync(path, 'wx'));
    else if (existsSync(path)) rmdirSync(path);
    renameSync(draft, path);
    return result;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
