import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

/** Holds the settings file and the secrets. */
export function sitefoldHome(): string {
  return resolve(process.env.SITEFOLD_HOME || envPaths('Sitefold', { suffix: '' }).config);
}

export function defaultLibraryFolder(): string {
  return process.env.SITEFOLD_HOME ? join(sitefoldHome(), 'library') : join(homedir(), 'Sitefold');
}
