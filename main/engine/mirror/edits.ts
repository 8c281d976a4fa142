import { createHash } from 'node:crypto';
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { isTextType } from '../../../app/rules/type-names.ts';
import type { Digest } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { heldPath, type Mirror } from './staging.ts';

const CHUNK = Buffer.allocUnsafeSlow(2 ** 19);

export const sizeAt = (place: string): number | undefined => {
  const stats = statSync(place, { throwIfNoEntry: false });
  return stats?.isFile() ? stats.size : undefined;
};

/** Of a file's first `most` bytes, in bounded memory. */
export function digestAt(place: string, most = Number.POSITIVE_INFINITY): Digest {
  const descriptor = openSync(place, 'r');
  const hash = createHash('sha256');
  let [size, checksum] = [0, 0];
  try {
    for (let length = -1; length !== 0; size += length) {
      length = readSync(descriptor, CHUNK, 0, Math.min(CHUNK.length, most - size), null);
      hash.update(CHUNK.subarray(0, length));
      if (length > 0) checksum = crc32(CHUNK.subarray(0, length), checksum);
    }
  } finally {
    closeSync(descriptor);
  }
  return { hash: hash.digest('hex'), size, checksum };
}

function isBlank(place: string, size: number): boolean {
  const descriptor = openSync(place, 'r');
  const length = readSync(descriptor, CHUNK, 0, Math.min(size, 512), Math.max(0, size - 512));
  closeSync(descriptor);
  return CHUNK.subarray(0, length).every((byte) => byte === 0);
}

/** What writing a document changes, or adds: its markup, its scripts and its links. */
const REWRITTEN = /<script\b[\s\S]*?(?:<\/script>|$)|<[^>]*>?|url\([^)]*\)?|"[^"\n]*"?/gi;
const LAST_BYTES = 8;
const HALF_A_LINK = /u(?:rl?)?$/i;

/** Whether a saved document is its source cut short. An edit leaves the end in place, or says something else. */
function isCutFrom(source: Buffer, saved: Buffer): boolean {
  const [whole, part] = [source.toString('latin1').trimEnd(), saved.toString('latin1').trimEnd()];
  if (part.endsWith(whole.slice(-LAST_BYTES)) && /[>});]$/.test(part) && !whole.startsWith(part)) return false;
  return whole.replace(REWRITTEN, '').startsWith(part.replace(REWRITTEN, '').replace(HALF_A_LINK, ''));
}

/** A `doubtful` file is a plain one that only its whole self could show to be damaged or edited. */
export type Condition = 'intact' | 'damaged' | 'doubtful' | 'edited';

/** How the file at `place` stands to what was written for `row`. */
export function conditionOf({ captures }: Pick<Store, 'captures'>, row: AddressRow, place: string): Condition {
  const size = sizeAt(place);
  if (size === row.bytes && digestAt(place).checksum === row.checksum) return 'intact';
  // A power cut may leave a file its length, and zeros for its end.
  if (!size || (size <= row.bytes && isBlank(place, size))) return 'damaged';
  if (size > row.bytes) return 'edited';
  if (size === row.bytes) return isTextType(row.type ?? '') ? 'edited' : 'doubtful';
  const source = captures.source(row.id);
  if (source) return isCutFrom(source.bytes, readFileSync(place)) ? 'damaged' : 'edited';
  return row.reason === 'edited' ? 'edited' : 'doubtful';
}

/** The same for a run, which takes on trust what it has written itself. */
export function conditionNow({ store, staging }: Mirror, row: AddressRow): Condition {
  const path = row.path ?? heldPath(row.id);
  return staging.mayBeEdited(path) ? conditionOf(store, row, staging.locate(path)) : 'intact';
}
