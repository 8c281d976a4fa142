import { randomBytes } from 'node:crypto';
import { closeSync, copyFileSync, existsSync, lstatSync, openSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Refusal } from '../../../app/errors.ts';
import { isHeldOpen, isWithin, makeFolder, moveFile, PATIENT_REMOVAL, realPath } from '../disk.ts';

/** What a system leaves on an empty disk, and the draft of an export. */
const LITTER =
  /^(?:lost\+found|System Volume Information|\$RECYCLE\.BIN|desktop\.ini|\.(?:DS_Store|Trash.*|Spotlight-V100|fseventsd|sitefold-export-\w+))$/i;

function refuseTaken(path: string, isFolder: boolean): void {
  const there = lstatSync(path, { throwIfNoEntry: false });
  if (!there || (isFolder && there.isDirectory() && readdirSync(path).every((name) => LITTER.test(name)))) return;
  throw new Refusal(
    'folder-not-empty',
    `${path} already exists, and an export overwrites nothing. Choose another name.`,
  );
}

function placeFile(draft: string, path: string): void {
  // Renaming replaces a file without asking, so the name is claimed first.
  closeSync(openSync(path, 'wx'));
  try {
    try {
      moveFile(draft, path);
    } catch (error) {
      // A virus scanner that is reading a large archive lets others read it too.
      if (!isHeldOpen(error)) throw error;
      copyFileSync(draft, path);
    }
  } catch (error) {
    rmSync(path, PATIENT_REMOVAL);
    throw error;
  }
}

/** The folder itself stays, with its permissions, and may be a disk of its own. */
function fillFolder(draft: string, path: string): void {
  const moved: string[] = [];
  try {
    for (const name of readdirSync(draft)) {
      moveFile(join(draft, name), join(path, name));
      moved.push(name);
    }
  } catch (error) {
    for (const name of moved) rmSync(join(path, name), PATIENT_REMOVAL);
    throw error;
  }
}

/** Has `write` make the export under a temporary name, and puts it at `to` only once it is whole. */
export async function writeWhole<Result>(
  { dir, to, isFolder }: { dir: string; to: string; isFolder: boolean },
  write: (draft: string) => Promise<Result>,
): Promise<Result> {
  if (!to.trim()) throw new Refusal('bad-input', 'An export needs a path to write to.');
  const path = realPath(resolve(to));
  if (isWithin(dir, path)) {
    throw new Refusal('bad-input', `${to} is inside the copy itself. Choose a place outside ${dir}.`);
  }
  refuseTaken(path, isFolder);

  const parent = existsSync(path) ? path : dirname(path);
  makeFolder(parent);
  const draft = join(parent, `.sitefold-export-${randomBytes(6).toString('hex')}`);
  try {
    const result = await write(draft);
    refuseTaken(path, isFolder);
    if (!isFolder) placeFile(draft, path);
    else if (existsSync(path)) fillFolder(draft, path);
    else moveFile(draft, path);
    return result;
  } finally {
    await rm(draft, PATIENT_REMOVAL).catch(() => {});
  }
}
