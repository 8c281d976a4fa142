import { Refusal } from '../../../app/errors.ts';
import { isHeldOpen } from '../disk.ts';

const SQLITE = { busy: 5, readOnly: 8, io: 10, corrupt: 11, full: 13, cannotOpen: 14, notADatabase: 26 };

const codeOf = (error: unknown): string | number | undefined => {
  const { errcode, code } = (error ?? {}) as { errcode?: number; code?: string };
  return errcode === undefined ? code : errcode & 0xff;
};

const hasCode =
  (...codes: (string | number)[]) =>
  (error: unknown): boolean =>
    codes.includes(codeOf(error) ?? '');

export const isBusy = hasCode(SQLITE.busy);
export const isMissing = hasCode('ENOENT');
/** SQLite reports a full disk as an I/O error when it cannot grow its shared-memory file. */
export const isDiskFull = hasCode('ENOSPC', 'EDQUOT', SQLITE.full, SQLITE.io);
const isCorrupt = hasCode(SQLITE.corrupt, SQLITE.notADatabase);
const isForbidden = hasCode('EACCES', 'EROFS', 'ENOTDIR', 'EEXIST', SQLITE.readOnly, SQLITE.cannotOpen);

export const damagedStore = (dir: string, fault: string): Refusal =>
  new Refusal(
    'project-damaged',
    `The store of ${dir} (.sitefold/store.db) is damaged: ${fault}. The copied files are untouched and still readable. Restore the store from a backup, or copy the site into a new folder.`,
  );

/** Puts a fault of the disk or the store into the user's words. Anything else is a bug, and passes as it is. */
export function explainFault(error: unknown, dir: string): unknown {
  if (isCorrupt(error)) return damagedStore(dir, (error as Error).message);
  if (isDiskFull(error)) return new Refusal('cannot-write', `The disk that holds ${dir} is full or cannot be written.`);
  if (isHeldOpen(error)) {
    const { path = 'a file' } = error as NodeJS.ErrnoException;
    return new Refusal('cannot-write', `Cannot write ${dir}: another program has ${path} open, or it is protected.`);
  }
  if (isForbidden(error)) return new Refusal('cannot-write', `Cannot write in ${dir}: ${(error as Error).message}`);
  return error;
}
