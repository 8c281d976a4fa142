import { createReadStream, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { Refusal } from '../../../app/errors.ts';
import { REASONS } from '../../../app/reasons.ts';
import type { SavedRow } from '../store/rows.ts';

/** Larger files are streamed. */
export const WHOLE_READ_BYTES = 8 * 2 ** 20;

export type SavedFile = Pick<SavedRow, 'path' | 'bytes' | 'checksum'>;

type Harm = 'file-missing' | 'file-damaged';

/** A file in the folder is not what the store recorded. */
export class HarmedFile extends Refusal {
  readonly reason: Harm;

  constructor(path: string, reason: Harm) {
    super('project-damaged', `${path}: ${REASONS[reason].says}. Repair the copy first (sitefold verify --repair).`);
    this.reason = reason;
  }
}

/** The store of a folder that came from someone else may name any path. */
const leavesFolder = (path: string): boolean => isAbsolute(path) || /(?:^|[\\/])\.\.(?:[\\/]|$)/.test(path);

/** The size of the file at `path` in the copy, or undefined if there is none. */
export function sizeOnDisk(dir: string, path: string): number | undefined {
  try {
    const stats = leavesFolder(path) ? undefined : statSync(join(dir, path));
    return stats?.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}

function locate(dir: string, { path, bytes }: SavedFile): string {
  const size = sizeOnDisk(dir, path);
  if (size !== bytes) throw new HarmedFile(path, size === undefined ? 'file-missing' : 'file-damaged');
  return join(dir, path);
}

/** A saved file's bytes. Throws `HarmedFile` unless they are as they were written. */
export function readSaved(dir: string, file: SavedFile): Buffer {
  const location = locate(dir, file);
  let bytes: Buffer;
  try {
    bytes = readFileSync(location);
  } catch {
    throw new HarmedFile(file.path, 'file-damaged');
  }
  if (crc32(bytes) !== file.checksum) throw new HarmedFile(file.path, 'file-damaged');
  return bytes;
}

/** Like `readSaved` for files of any size. A wrong checksum throws after the last chunk. */
export async function* streamSaved(dir: string, file: SavedFile, signal?: AbortSignal): AsyncGenerator<Buffer> {
  let checksum = 0;
  const stream = createReadStream(locate(dir, file), { highWaterMark: 2 ** 19, signal });
  try {
    for await (const chunk of stream) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
  } catch (error) {
    throw signal?.aborted ? error : new HarmedFile(file.path, 'file-damaged');
  }
  if (checksum !== file.checksum) throw new HarmedFile(file.path, 'file-damaged');
}
