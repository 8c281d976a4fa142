import { type Dirent, mkdirSync, mkdtempSync, readdirSync, realpathSync, renameSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { foldPath } from '../engine/mirror/names.ts';
import { PRIVATE_FOLDER } from '../engine/store/private-path.ts';
import type { Store } from '../engine/store/store.ts';
import { readStore, refuseIfBusy } from './project-access.ts';

const LITTER = /^(\.DS_Store|Thumbs\.db|desktop\.ini|\.directory)$/;

/** The largest pieces of `folder` that hold nothing but the copy's files, and whether that is all of it. */
function ownParts(store: Store, dir: string, folder: string): { parts: string[]; isAll: boolean } {
  const isOwn = (entry: Dirent, path: string): boolean =>
    entry.isFile() &&
    (path === 'index.html' ||
      LITTER.test(entry.name) ||
      store.value('SELECT 1 FROM addresses WHERE foldedPath = ?', foldPath(path)) !== undefined);

  const found = readdirSync(join(dir, folder), { withFileTypes: true }).map((entry) => {
    const path = posix.join(folder, entry.name);
    if (entry.isDirectory() && path !== PRIVATE_FOLDER) return ownParts(store, dir, path);
    const isAll = path === PRIVATE_FOLDER || isOwn(entry, path);
    return { parts: isAll ? [path] : [], isAll };
  });
  const isAll = found.every((each) => each.isAll);
  return { parts: isAll ? [folder] : found.flatMap((each) => each.parts), isAll };
}

/**
 * Returns a folder that holds the copy's own files and no others. It walks the disk and asks the ledger, so neither a
 * link nor a path in the store can lead it outside. What the user has put beside the copy stays where it is.
 */
export async function gatherOwnFiles(folder: string): Promise<string> {
  const dir = realpathSync(folder);
  refuseIfBusy(dir);
  const { parts, isAll } = await readStore(dir, (store) => ownParts(store, dir, ''));
  if (isAll) return dir;
  const gathered = mkdtempSync(join(dir, `${basename(dir).slice(0, 60)}-removed-`));
  for (const part of parts) {
    mkdirSync(dirname(join(gathered, part)), { recursive: true });
    renameSync(join(dir, part), join(gathered, part));
  }
  return gathered;
}
