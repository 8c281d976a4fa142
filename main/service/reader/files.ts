import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { PRIVATE_FOLDER } from '../../engine/store/private-path.ts';

/** Some file systems ignore case, and Windows also trailing dots and spaces. */
const isPrivate = (name: string): boolean => name.toLowerCase().replace(/[. ]+$/, '') === PRIVATE_FOLDER;

/** The path in a copy, with `/`, that the path of an address spells. */
export function decodePath(pathname: string): string | undefined {
  try {
    return decodeURIComponent(pathname).slice(1);
  } catch {
    return undefined;
  }
}

export const encodePath = (path: string): string => `/${path.split('/').map(encodeURIComponent).join('/')}`;

/**
 * Where `path` really is, relative to `root`, if it is a file that may be served. The verdict is on the real path,
 * so neither a link nor another spelling of a name leads out of the copy or into its private folder.
 */
export async function publicFile(root: string, path: string): Promise<string | undefined> {
  try {
    const real = await realpath(join(root, path));
    const inside = relative(root, real);
    const names = inside.split(sep);
    // A colon names another stream of a file on Windows, and no copied file has one.
    const barred = isAbsolute(inside) || names[0] === '..' || inside.includes(':') || names.some(isPrivate);
    return !barred && (await stat(real)).isFile() ? names.join('/') : undefined;
  } catch {
    return undefined;
  }
}
