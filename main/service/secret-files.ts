import { hash } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Copy } from '../../app/api.ts';
import { moveFile, realPath } from '../engine/disk.ts';
import type { Secrets } from '../engine/fetch/secrets.ts';
import { readProject } from '../engine/project.ts';
import { sitefoldHome } from './home.ts';

/** The settings that decide who gets to see secrets. */
export interface Audience {
  hosts: string[];
  proxies: string[];
  trustedHosts: string[];
}

export interface SecretFile {
  /** Readable without the cipher, which may ask the user for a password. */
  summary: Copy['secrets'];
  /** False when there are only cookies that the site gives every visitor. */
  isPersonal: boolean;
  /** What the user agreed to on this computer. Anyone may have written the project folder. */
  audience: Audience;
  /** The folder that they were given for. Duplicates of a folder share its project's id. */
  folder?: string;
  plain?: Secrets;
  encrypted?: string;
}

export interface Owner {
  id: string;
  folder: string;
}

const secretsFolder = (): string => join(sitefoldHome(), 'secrets');

export function holds({ id, folder }: Owner): boolean {
  try {
    return readProject(folder).id === id;
  } catch {
    return false;
  }
}

/** A file that cannot be read holds no session. */
function read(path: string): SecretFile | undefined {
  try {
    const file: SecretFile = JSON.parse(readFileSync(path, 'utf8'));
    return file.summary && file.audience ? file : undefined;
  } catch {
    return undefined;
  }
}

const filesLike = (pattern: string): { path: string; file?: SecretFile }[] =>
  globSync(pattern, { cwd: secretsFolder() })
    .map((name) => join(secretsFolder(), name))
    .map((path) => ({ path, file: read(path) }));

/** The folder's own file, else one that was left behind when it moved, else where a new one goes. */
export function fileOf({ id, folder }: Owner): { path: string; file?: SecretFile } {
  const real = realPath(folder);
  const known = filesLike(`${id}*.json`);
  const found =
    known.find(({ file }) => file?.folder === real) ??
    known.find(({ file }) => !file?.folder || !holds({ id, folder: file.folder }));
  const mark = known.length > 0 ? `.${hash('sha256', real).slice(0, 16)}` : '';
  return found ?? { path: join(secretsFolder(), `${id}${mark}.json`) };
}

export function filesMadeFor(folder: string): string[] {
  const real = realPath(folder);
  return filesLike('*.json').flatMap(({ path, file }) => (file?.folder === real ? path : []));
}

/** A duplicate that is given an id of its own keeps the secrets that were given for it, and none of its twin's. */
export function followNewId(owner: Owner, id: string): void {
  const { path, file } = fileOf(owner);
  if (file?.folder === realPath(owner.folder)) moveFile(path, fileOf({ ...owner, id }).path);
}
