import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { runScanJob, type ScanJob, type Scanned } from './scan-job.ts';

interface Helper {
  worker: Worker;
  ready: boolean;
  backlogBytes: number;
  waiting: Map<number, { resolve(scanned: Scanned): void; reject(error: unknown): void }>;
}

/** A small site is done before a thread would have started. */
const BYTES_BEFORE_HELPERS = 2 ** 20;
/** Below this, handing a document over costs more than scanning it. */
const SMALLEST_HANDED_OVER = 4096;
/** With this much waiting for a helper, the caller's thread is the quicker. */
const LONGEST_BACKLOG = 4 * 2 ** 20;

/** Scans documents, on other cores where that is quicker. */
export class Scanner {
  readonly #threads: number;
  #helpers: Helper[] = [];
  #scannedBytes = 0;
  #tickets = 0;

  constructor(threads: number = Math.min(2, availableParallelism() - 1)) {
    this.#threads = threads;
  }

  async scan(job: ScanJob): Promise<Scanned> {
    const size = job.bytes.length;
    if (size < SMALLEST_HANDED_OVER) return runScanJob(job);
    this.#scannedBytes += size;
    while (this.#scannedBytes > BYTES_BEFORE_HELPERS && this.#helpers.length < this.#threads) this.#startHelper();
    const helper = this.#helpers.filter(({ ready }) => ready).sort((a, b) => a.backlogBytes - b.backlogBytes)[0];
    if (!helper || helper.backlogBytes > LONGEST_BACKLOG) return runScanJob(job);

    const ticket = ++this.#tickets;
    const bytes = new Uint8Array(job.bytes);
    helper.backlogBytes += size;
    helper.worker.postMessage({ ticket, job: { ...job, bytes } }, [bytes.buffer]);
    try {
      return await new Promise((resolve, reject) => helper.waiting.set(ticket, { resolve, reject }));
    } finally {
      helper.waiting.delete(ticket);
      helper.backlogBytes -= size;
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#helpers.splice(0).map(({ worker }) => worker.terminate()));
  }

  #startHelper(): void {
    const worker = new Worker(new URL(/* @vite-ignore */ './scan-worker.js', import.meta.url));
    const helper: Helper = { worker, ready: false, backlogBytes: 0, waiting: new Map() };
    worker.on('message', ({ ticket, scanned }: { ticket: number; scanned: Scanned }) => {
      helper.ready = true;
      helper.waiting.get(ticket)?.resolve(scanned);
    });
    worker.on('error', (error) => {
      helper.ready = false;
      for (const { reject } of helper.waiting.values()) reject(error);
    });
    this.#helpers.push(helper);
  }
}
