import { existsSync, mkdirSync, realpathSync, renameSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

/** A virus scanner lets go of a file within moments. A viewer does not. */
const PAUSES_MS = [10, 20, 50, 100, 200, 400, 700];
/** After one file has been waited for in vain, the next ones for this long are not, so that a thousand cost no more. */
const IMPATIENT_MS = 5000;

/** Options for `rm`, which has patience of its own. */
export const PATIENT_REMOVAL = { recursive: true, force: true, maxRetries: 3 };

let gaveUpAt = Number.NEGATIVE_INFINITY;

/** How Windows refuses to move or replace a file that another program has open. */
export function isHeldOpen(error: unknown): boolean {
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  return code === 'EBUSY' || code === 'EPERM' || (code === 'EACCES' && process.platform === 'win32');
}

/** Renames, waiting briefly for a program that holds either file. */
export function moveFile(from: string, to: string): void {
  const pauses = PAUSES_MS.slice(0, performance.now() - gaveUpAt < IMPATIENT_MS ? 2 : undefined);
  for (;;) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      if (!isHeldOpen(error)) throw error;
      const pause = pauses.shift();
      if (pause === undefined) {
        gaveUpAt = performance.now();
        throw error;
      }
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
}

/** Makes a folder with its parents. Windows refuses to be asked for a drive's root, although that exists. */
export function makeFolder(path: string): void {
  if (!existsSync(path)) mkdirSync(path, { recursive: true });
}

/** One spelling for a path, as far as it exists: with links resolved, and in the case that the disk has. */
export function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/** Whether `path` is `folder` or lies in it, wherever links lead. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(realPath(resolve(folder)), realPath(resolve(path)));
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
