import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { basename } from 'node:path';
import { formatCount } from '../../../app/wording.ts';

const WINDOW_BYTES = 2 ** 20;

/** A file that is only read, mostly from front to back. */
export class ArchiveFile {
  readonly path: string;
  readonly size: number;
  readonly #fd: number;
  #window: Buffer = Buffer.alloc(0);
  #windowAt = 0;

  constructor(path: string) {
    this.path = path;
    this.#fd = openSync(path, 'r');
    this.size = fstatSync(this.#fd).size;
  }

  /** One part of a file, and nothing ahead of it. */
  static read(path: string, offset: number, length: number): Buffer {
    using file = new ArchiveFile(path);
    return file.#read(offset, length);
  }

  [Symbol.dispose](): void {
    closeSync(this.#fd);
  }

  /** Fewer bytes at the file's end. */
  bytesAt(offset: number, length: number): Buffer {
    const end = Math.min(offset + length, this.size);
    if (offset < this.#windowAt || end > this.#windowAt + this.#window.length) {
      this.#window = this.#read(offset, 2 * length + WINDOW_BYTES);
      this.#windowAt = offset;
    }
    return this.#window.subarray(offset - this.#windowAt, Math.max(end, offset) - this.#windowAt);
  }

  /** Where `mark` next stands before `end`, or `end`. */
  find(mark: Buffer, from: number, end: number): number {
    const step = 2 ** 16;
    for (let at = from; at < end; at += step) {
      const found = this.bytesAt(at, step + mark.length).indexOf(mark);
      if (found >= 0) return Math.min(at + found, end);
    }
    return end;
  }

  #read(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, this.size - offset)));
    return bytes.subarray(0, readSync(this.#fd, bytes, 0, bytes.length, offset));
  }
}

/** Names a stretch that could not be read. */
export const damageAt = (path: string, from: number, to: number, isEnd: boolean): string =>
  isEnd
    ? `${basename(path)} is cut short or damaged from byte ${formatCount(from)} on`
    : `${basename(path)} is damaged from byte ${formatCount(from)} to ${formatCount(to)}`;
