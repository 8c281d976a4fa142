import { createReadStream, existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dirname, join as joinPosix } from 'node:path/posix';
import { crc32 } from 'node:zlib';
import type { LeftOut } from '../../../app/ledger.ts';
import { percentDecoded } from '../../../app/rules/spelling.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import { conditionOf } from '../mirror/edits.ts';
import { caseless } from '../mirror/names.ts';
import type { SavedRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { sizeOnDisk, WHOLE_READ_BYTES } from '../verify/saved-file.ts';

const MOST_NAMED = 1000;
const HAS_HOST_OR_SCHEME = /^(?:[a-z][a-z\d+.-]*:|\/)/i;

/** A file as it is on disk. A large one has no `bytes`. */
export interface OpenFile {
  size: number;
  bytes?: Buffer;
  chunks(): AsyncIterable<Buffer>;
}

/** The folder's files as they are now, with the user's edits. It remembers those that an export must do without. */
export class FolderFiles {
  readonly #dir: string;
  readonly #store: Store;
  readonly #signal?: AbortSignal;
  readonly #leftOutIds = new Set<number>();
  readonly #named: LeftOut['files'] = [];

  constructor(dir: string, store: Store, signal?: AbortSignal) {
    this.#dir = dir;
    this.#store = store;
    this.#signal = signal;
  }

  get leftOut(): LeftOut {
    return { count: this.#leftOutIds.size, files: this.#named };
  }

  /** Undefined for a file that is missing or damaged. Pages always come with their bytes. */
  open(row: SavedRow, mostRead = isPageType(row.type) ? Infinity : WHOLE_READ_BYTES): OpenFile | undefined {
    const file = this.#open(row.path, mostRead);
    if (file && this.#isSound(row, file)) return file;
    return this.leaveOut(row, file || existsSync(join(this.#dir, row.path)) ? 'damaged' : 'missing');
  }

  leaveOut({ id, path }: SavedRow, why: LeftOut['files'][number]['why']): undefined {
    if (!this.#leftOutIds.has(id) && this.#named.length < MOST_NAMED) this.#named.push({ path, why });
    this.#leftOutIds.add(id);
  }

  /** The saved file that a link in the saved document `from` leads to. */
  linked(from: SavedRow, href: string): SavedRow | undefined {
    if (HAS_HOST_OR_SCHEME.test(href)) return undefined;
    const relative = href.replace(/[?#].*/s, '');
    return relative ? this.#store.files.at(caseless(joinPosix(dirname(from.path), percentDecoded(relative)))) : from;
  }

  /** The files below `folder`, which no row describes. Links are not followed, as they may lead anywhere. */
  *derived(folder: string): Generator<[path: string, file: OpenFile]> {
    if (!lstatSync(join(this.#dir, folder), { throwIfNoEntry: false })?.isDirectory()) return;
    for (const entry of readdirSync(join(this.#dir, folder), { withFileTypes: true })) {
      const path = `${folder}/${entry.name}`;
      const file = entry.isFile() && this.#open(path, WHOLE_READ_BYTES);
      if (file) yield [path, file];
      else yield* this.derived(path);
    }
  }

  /** A large file of the right size is taken on trust, since only reading it twice could tell. */
  #isSound(row: SavedRow, { size, bytes }: OpenFile): boolean {
    if (size === row.bytes && (!bytes || crc32(bytes) === row.checksum)) return true;
    return conditionOf(this.#store, row, join(this.#dir, row.path)) === 'edited';
  }

  #open(path: string, mostRead: number): OpenFile | undefined {
    const size = sizeOnDisk(this.#dir, path);
    if (size === undefined) return undefined;
    const location = join(this.#dir, path);
    const chunks = (): AsyncIterable<Buffer> =>
      createReadStream(location, { highWaterMark: 2 ** 19, end: Math.max(0, size - 1), signal: this.#signal });
    try {
      const bytes = size <= mostRead ? readFileSync(location) : undefined;
      return { size: bytes?.length ?? size, bytes, chunks };
    } catch {
      return undefined;
    }
  }
}
