import { accessSync, constants } from 'node:fs';
import { join } from 'node:path';

/** The folder in a project that holds Sitefold's own files. */
export const PRIVATE_FOLDER = '.sitefold';

export const privatePath = (dir: string, ...parts: string[]): string => join(dir, PRIVATE_FOLDER, ...parts);

/** The pictures of a page that failed the proof: at its own address, and opened from the folder. */
export const screenshotsOf = (id: number, dir = ''): { site: string; copy: string } => ({
  site: privatePath(dir, 'proof', `${id}-site.png`),
  copy: privatePath(dir, 'proof', `${id}-copy.png`),
});

/** False on a DVD, a snapshot or someone else's share. */
export function isWritable(dir: string): boolean {
  try {
    accessSync(privatePath(dir), constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
