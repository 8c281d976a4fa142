import { closeSync, fsyncSync, openSync, writeSync } from 'node:fs';
import type { Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';

/** Memory and open work are bounded by how much may wait for the compressing threads. */
const MOST_BYTES_WAITING = 4 * 2 ** 20;
const MOST_JOBS_WAITING = 64;

/** A new file that is written in order, from parts that other threads prepare meanwhile. */
export class Output {
  readonly #fd: number;
  readonly #waiting: { size: number; written: Promise<void> }[] = [];
  #waitingBytes = 0;
  #last: Promise<void> = Promise.resolve();
  readonly #observers = new Set<(bytes: Uint8Array) => void>();
  #closed = false;
  position = 0;

  constructor(path: string) {
    this.#fd = openSync(path, 'wx');
  }

  append(bytes: Uint8Array): void {
    this.overwrite(this.position, bytes);
    this.position += bytes.length;
    for (const observer of this.#observers) observer(bytes);
  }

  /** Appends all of `chunks`, compressed by `packer` if there is one. */
  async pour(chunks: AsyncIterable<Buffer>, packer?: Transform): Promise<void> {
    const appendAll = async (parts: AsyncIterable<Buffer>): Promise<void> => {
      for await (const part of parts) this.append(part);
    };
    await (packer ? pipeline(chunks, packer, appendAll) : appendAll(chunks));
  }

  /** Shows `observer` everything that is appended during `write`. */
  async observe(observer: (bytes: Uint8Array) => void, write: () => Promise<void> | void): Promise<void> {
    this.#observers.add(observer);
    await write();
    this.#observers.delete(observer);
  }

  overwrite(position: number, bytes: Uint8Array): void {
    if (this.#closed) throw new Error('The export has ended');
    for (let at = 0; at < bytes.length; ) at += writeSync(this.#fd, bytes, at, bytes.length - at, position + at);
  }

  /** Calls `write` with the prepared part when its turn comes. Resolves as soon as there is room for more. */
  async queue<Part>(size: number, prepared: Promise<Part> | Part, write: (part: Part) => void): Promise<void> {
    const written = Promise.all([prepared, this.#last]).then(([part]) => write(part));
    // A failure surfaces when this or a later part is awaited.
    written.catch(() => {});
    this.#last = written;
    this.#waiting.push({ size, written });
    this.#waitingBytes += size;
    while (this.#waitingBytes > MOST_BYTES_WAITING || this.#waiting.length > MOST_JOBS_WAITING) {
      const oldest = this.#waiting.shift();
      this.#waitingBytes -= oldest?.size ?? 0;
      await oldest?.written;
    }
  }

  /** Resolves when everything queued is written. */
  drain(): Promise<void> {
    return this.#last;
  }

  /** Runs `write` on a new file, and returns the file's size once it is safely on disk. */
  static async to(path: string, write: (output: Output) => Promise<void>): Promise<number> {
    const output = new Output(path);
    try {
      await write(output);
      await output.drain();
      fsyncSync(output.#fd);
      return output.position;
    } finally {
      output.#closed = true;
      closeSync(output.#fd);
    }
  }
}
