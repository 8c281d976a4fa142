import { hash } from 'node:crypto';
import { accessSync, constants, existsSync, lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '../../../app/errors.ts';
import { privatePath } from '../store/private-path.ts';

/** The number changes with the tables or the way words are folded. */
const INDEX_NAME = 'search-3.db';
const EARLIER_NAMES = ['search-1.db', 'search-2.db'];

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** The temporary folder may be shared with other users, and an index holds the text of members' pages too. */
function ownTemporaryFolder(): string {
  const { uid } = userInfo();
  const folder = join(tmpdir(), `sitefold-search-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  // Windows has no user ids, and a temporary folder for each user.
  if (uid < 0 || (stats.isDirectory() && stats.uid === uid && (stats.mode & 0o077) === 0)) return folder;
  throw new Refusal('cannot-write', `The search cannot keep its index in ${folder}, which others can open. Remove it.`);
}

/** In the copy, or in a private temporary folder if the copy cannot be written to. */
export function indexPath(dir: string): string {
  const inCopy = privatePath(dir, INDEX_NAME);
  if (isWritable(privatePath(dir)) && (isWritable(inCopy) || !existsSync(inCopy))) return inCopy;
  return join(ownTemporaryFolder(), `${hash('sha256', realpathSync(dir)).slice(0, 16)}-${INDEX_NAME}`);
}

/** Indexes that earlier versions left in the copy, and that can be removed. */
export const earlierIndexes = (dir: string): string[] =>
  isWritable(privatePath(dir)) ? EARLIER_NAMES.map((name) => privatePath(dir, name)) : [];
