import { writeFileSync } from 'node:fs';
import { WorkerPool } from '../threads/worker-pool.ts';

/** Whether the file was written. The next flush raises the disk's own error by writing it again. */
export function tryWriting(content: Uint8Array, path: string): boolean {
  try {
    writeFileSync(path, content);
    return true;
  } catch {
    return false;
  }
}

/** Writes numbered files into one folder from another thread, without which a large copy is about 7% slower. */
export class WriteQueue {
  readonly #folder: string;
  readonly #pool: WorkerPool<string, boolean>;
  readonly #unwritten = new Map<string, Uint8Array>();

  constructor(folder: string, mayUseThread: boolean) {
    this.#folder = folder;
    const threads = Number(mayUseThread);
    this.#pool = new WorkerPool({
      entry: 'write-worker',
      threads,
      bytesBeforeThreads: 2 ** 20,
      mostBytesWaiting: 4 * 2 ** 20,
    });
  }

  /** The file exists after the next `flush`. `content` must not change until then. */
  write(name: number, content: Uint8Array): void {
    const path = `${this.#folder}/${name}`;
    const resolve = (isWritten: boolean): unknown => isWritten && this.#unwritten.delete(path);
    this.#unwritten.set(path, content);
    if (!this.#pool.submit(content, path, { resolve, reject() {} })) resolve(tryWriting(content, path));
  }

  /** A write that failed fails every flush, until it succeeds or is discarded. */
  flush(): void {
    this.#pool.drain();
    for (const [path, content] of this.#unwritten) writeFileSync(path, content);
    this.#unwritten.clear();
  }

  discard(): void {
    this.#pool.drain();
    this.#unwritten.clear();
  }

  close(): Promise<void> {
    return this.#pool.close();
  }
}
