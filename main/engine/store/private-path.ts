import { join } from 'node:path';

/** The folder in a project that holds Sitefold's own files. */
export const PRIVATE_FOLDER = '.sitefold';

export const privatePath = (dir: string, ...parts: string[]): string => join(dir, PRIVATE_FOLDER, ...parts);
