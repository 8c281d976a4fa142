import { statSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { Mirror } from '../mirror/staging.ts';
import type { ReplayFile } from '../store/scripts.ts';

const BYTES_PER_COMMIT = 32 * 2 ** 20;

/** Brings replay's folder in line with what is put in it: writes what has changed, and removes the rest. */
export class DerivedFiles {
  readonly #mirror: Mirror;
  readonly #folder: string;
  /** What was there, and has not been put again. */
  readonly #left: Map<string, ReplayFile>;
  #uncommitted = 0;

  constructor(mirror: Mirror, folder: string) {
    this.#mirror = mirror;
    this.#folder = folder;
    this.#left = new Map(mirror.store.scripts.replayFiles().map((file) => [file.path, file]));
  }

  /** `make` is called only if the file is not there as it was written under this stamp. */
  put(name: string, stamp: string, make: () => string | undefined): void {
    const { store, staging } = this.#mirror;
    const path = `${this.#folder}/${name}`;
    if (!this.#isCurrent(this.#left.get(path), stamp)) {
      const text = make();
      if (text === undefined) return;
      const bytes = Buffer.from(text);
      staging.write(bytes, path);
      store.scripts.markReplayFileWritten({ path, stamp, bytes: bytes.length, checksum: crc32(bytes) });
      this.#uncommitted += bytes.length + 4096;
      if (this.#uncommitted > BYTES_PER_COMMIT) this.#commit();
    }
    this.#left.delete(path);
  }

  putText(name: string, text: string): void {
    this.put(name, String(crc32(text)), () => text);
  }

  /** Leaves a folder's files as they are: whatever their stamp, or if all have this one. Returns whether it did. */
  keep(name: string, stamp?: string): boolean {
    const files = [...this.#left.values()].filter(({ path }) => path.startsWith(`${this.#folder}/${name}/`));
    if (stamp !== undefined && !(files.length > 0 && files.every((file) => this.#isCurrent(file, stamp)))) return false;
    for (const { path } of files) this.#left.delete(path);
    return true;
  }

  removeTheRest(): void {
    for (const path of this.#left.keys()) {
      this.#mirror.staging.takeOut(path);
      this.#mirror.store.scripts.removeReplayFile(path);
    }
    this.#commit();
  }

  #isCurrent(file: ReplayFile | undefined, stamp: string): boolean {
    if (file?.stamp !== stamp) return false;
    try {
      return statSync(this.#mirror.staging.locate(file.path)).size === file.bytes;
    } catch {
      return false;
    }
  }

  #commit(): void {
    this.#mirror.staging.commit();
    this.#uncommitted = 0;
  }
}
