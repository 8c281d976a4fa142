import { lstatSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { realPath } from '../engine/disk.ts';
import { caseless } from '../engine/mirror/names.ts';
import { REPLAY_FOLDER } from '../engine/replay/format.ts';
import { PRIVATE_FOLDER } from '../engine/store/private-path.ts';
import type { Store } from '../engine/store/store.ts';
import { readStore, refuseIfBusy } from './project-access.ts';

const LITTER = /^(\.DS_Store|Thumbs\.db|desktop\.ini|\.directory)$/;

export interface OwnFiles {
  dir: string;
  /** The largest pieces of `dir` that hold nothing but the copy's files, and whether that is all of it. */
  parts: string[];
  isAll: boolean;
}

function ownParts(store: Store, dir: string, folder: string): Omit<OwnFiles, 'dir'> {
  const isOwn = (name: string, path: string): boolean =>
    path === 'index.html' || LITTER.test(name) || store.files.at(caseless(path)) !== undefined;

  const found = readdirSync(join(dir, folder), { withFileTypes: true }).map((entry) => {
    const path = posix.join(folder, entry.name);
    // A listing shows all that OneDrive keeps as links. Only a look at each tells which really are.
    const kind = entry.isSymbolicLink() ? lstatSync(join(dir, path)) : entry;
    const isSitefolds = path === PRIVATE_FOLDER || path === REPLAY_FOLDER;
    if (kind.isDirectory() && !isSitefolds) return ownParts(store, dir, path);
    const isAll = isSitefolds || (kind.isFile() && isOwn(entry.name, path));
    return { parts: isAll ? [path] : [], isAll };
  });
  const isAll = found.every((each) => each.isAll);
  return { parts: isAll ? [folder] : found.flatMap((each) => each.parts), isAll };
}

/**
 * Finds the copy's own files. It walks the disk and asks the ledger, so neither a link nor a path in the store can
 * lead it outside. What the user has put beside the copy is not among them.
 */
export async function findOwnFiles(folder: string): Promise<OwnFiles> {
  const dir = realPath(folder);
  refuseIfBusy(dir);
  return { dir, ...(await readStore(dir, (store) => ownParts(store, dir, ''))) };
}
