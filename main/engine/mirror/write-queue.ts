import { writeFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { copyShared } from '../threads/shared-memory.ts';

/** What both threads see. The counters only grow, and file number `n` is described by slot `n % SLOTS`. */
export interface SharedQueue {
  folder: string;
  counters: Int32Array;
  /** Three numbers a slot: the file's name, and where its bytes start and end. */
  slots: Int32Array;
  bytes: Uint8Array;
}

export const [QUEUED, CLAIMED, WRITTEN, FAILED] = [0, 1, 2, 3];
const SLOTS = 1024;
const CAPACITY = 4 * 2 ** 20;
/** A small site is done before a thread would have started. */
const FILES_BEFORE_THREAD = 100;
/** Waking the thread costs about as much as writing a small file. */
const FILES_PER_WAKING = 8;

function writeQueued({ folder, slots, bytes }: SharedQueue, number: number): void {
  const slot = 3 * (number % SLOTS);
  writeFileSync(`${folder}/${slots[slot]}`, bytes.subarray(slots[slot + 1], slots[slot + 2]));
}

/** Writes the files that no thread has claimed yet, and returns how many have been queued. */
export function drain(queue: SharedQueue): number {
  const { counters } = queue;
  for (;;) {
    const next = Atomics.load(counters, CLAIMED);
    if (next === Atomics.load(counters, QUEUED)) return next;
    if (Atomics.compareExchange(counters, CLAIMED, next, next + 1) !== next) continue;
    try {
      writeQueued(queue, next);
    } catch {
      Atomics.store(counters, FAILED, 1);
    }
    Atomics.add(counters, WRITTEN, 1);
    Atomics.notify(counters, WRITTEN);
  }
}

/** Writes numbered files into one folder from another thread, so that the crawl does not wait for the disk. */
export class WriteQueue {
  readonly #queue: SharedQueue;
  readonly #mayUseThread: boolean;
  #worker?: Worker;
  #flushed = 0;
  #queued = 0;
  #used = 0;

  constructor(folder: string, mayUseThread: boolean) {
    this.#mayUseThread = mayUseThread;
    this.#queue = {
      folder,
      counters: new Int32Array(new SharedArrayBuffer(16)),
      slots: new Int32Array(new SharedArrayBuffer(12 * SLOTS)),
      bytes: new Uint8Array(new SharedArrayBuffer(CAPACITY)),
    };
  }

  /** The file exists after the next `flush`. An error may come from either. */
  write(name: number, content: Uint8Array): void {
    const { folder, counters, slots, bytes } = this.#queue;
    if (content.length > CAPACITY / 2) return writeFileSync(`${folder}/${name}`, content);
    if (this.#used + content.length > CAPACITY || this.#queued - this.#flushed === SLOTS) this.flush();
    slots.set([name, this.#used, this.#used + content.length], 3 * (this.#queued % SLOTS));
    this.#used += copyShared(content, bytes, this.#used);
    Atomics.store(counters, QUEUED, ++this.#queued);
    if (this.#queued % FILES_PER_WAKING === 0) Atomics.notify(counters, QUEUED);
    if (this.#queued === FILES_BEFORE_THREAD && this.#mayUseThread) this.#startThread();
  }

  flush(): void {
    drain(this.#queue);
    this.#awaitWritten();
    // Writing them again here raises the disk's own error, and does so at every flush until `discard`.
    if (Atomics.load(this.#queue.counters, FAILED)) {
      for (let number = this.#flushed; number < this.#queued; number++) writeQueued(this.#queue, number);
    }
    this.#startAfresh();
  }

  /** Drops what is still to be written. */
  discard(): void {
    const { counters } = this.#queue;
    Atomics.add(counters, WRITTEN, this.#queued - Atomics.exchange(counters, CLAIMED, this.#queued));
    this.#awaitWritten();
    this.#startAfresh();
  }

  async close(): Promise<void> {
    this.discard();
    await this.#worker?.terminate();
  }

  #awaitWritten(): void {
    const { counters } = this.#queue;
    for (let done = Atomics.load(counters, WRITTEN); done < this.#queued; done = Atomics.load(counters, WRITTEN)) {
      Atomics.wait(counters, WRITTEN, done);
    }
  }

  #startAfresh(): void {
    Atomics.store(this.#queue.counters, FAILED, 0);
    this.#flushed = this.#queued;
    this.#used = 0;
  }

  #startThread(): void {
    this.#worker = new Worker(new URL(/* @vite-ignore */ './write-worker.js', import.meta.url), {
      workerData: this.#queue,
    });
    // If the thread cannot start, `flush` does all the writing.
    this.#worker.on('error', () => {});
  }
}
