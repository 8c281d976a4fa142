import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import filenamify from 'filenamify';
import type { FolderPlan } from '../../app/api.ts';
import { Refusal } from '../../app/errors.ts';
import { folderProblem } from '../engine/project.ts';
import { asRefusal, messageOf } from './refusals.ts';

/** A path as typed in the window, where there is no current folder for it to be relative to. */
export function fullPath(typed: string): string {
  const path = typed
    .trim()
    .replace(/^"(.*)"$/, '$1')
    .replace(/^~(?=$|[\\/])/, homedir);
  if (isAbsolute(path) && !path.includes('\0')) return resolve(path);
  throw new Refusal('bad-input', `Give the whole path, such as ${join(homedir(), 'Sitefold', 'example')}.`);
}

/** `name`, or else `name-2`, `name-3` and so on. */
export function freeFolder(parent: string, name: string): string {
  for (let n = 1; ; n++) {
    const folder = join(parent, n === 1 ? name : `${name}-${n}`);
    if (!existsSync(folder)) return folder;
  }
}

const nearestExisting = (path: string): string =>
  existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));

/** The whole path of a folder that can be written to, or made. */
export function usableFolder(typed: string): string {
  const folder = fullPath(typed);
  const existing = nearestExisting(folder);
  if (!statSync(existing).isDirectory()) throw new Refusal('bad-input', `${existing} is a file, not a folder.`);
  accessSync(existing, constants.W_OK);
  return folder;
}

function checkFolder(folder: string): FolderPlan {
  const { bavail, bsize } = statfsSync(nearestExisting(folder));
  return { folder, freeBytes: bavail * bsize, problem: folderProblem(folder) ?? null };
}

/** Checks `typed`, or proposes a free folder in the library for `name`. */
export function planFolder(libraryFolder: string, name: string, typed?: string): FolderPlan {
  const safeName = filenamify(name.trim(), { replacement: '-', maxLength: 60 }).replace(/^\.+/, '') || 'Copy';
  const folder = typed ?? freeFolder(libraryFolder, safeName);
  try {
    return checkFolder(usableFolder(folder));
  } catch (error) {
    return { folder, freeBytes: null, problem: messageOf(asRefusal(error) ?? error) };
  }
}
