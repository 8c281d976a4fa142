import { Worker } from 'node:worker_threads';
import { copyShared } from '../shared-memory.ts';
import { type Parcel, type ScanJob, type Scanned, unwrap } from './scan-job.ts';

/** A job whose bytes lie in the memory that both threads share. */
export type SharedJob = Omit<ScanJob, 'bytes'> & { start: number; end: number };

interface Waiting {
  job: SharedJob;
  resolve(scanned: Scanned): void;
  reject(error: unknown): void;
}

/** With this much waiting for the thread, the caller's own is the quicker. */
const CAPACITY = 16 * 2 ** 20;

/** A thread that scans documents in the order given. Their bytes go round a ring, and messages carry many jobs. */
export class ScanThread {
  readonly #ring = new Uint8Array(new SharedArrayBuffer(CAPACITY));
  readonly #worker = new Worker(new URL(/* @vite-ignore */ './scan-worker.js', import.meta.url), {
    workerData: this.#ring,
  });
  readonly #waiting: Waiting[] = [];
  #unsent: SharedJob[] = [];
  #hasFailed = false;
  isReady = false;

  constructor() {
    this.#worker.on('message', (parcels: Parcel[]) => {
      this.isReady = true;
      for (const parcel of parcels) this.#waiting.shift()?.resolve(unwrap(parcel));
    });
    this.#worker.on('error', (error) => {
      this.#hasFailed = true;
      for (const { reject } of this.#waiting.splice(0)) reject(error);
    });
  }

  get backlog(): number {
    return this.#waiting.length;
  }

  /** Undefined if the thread cannot take the job now. */
  offer({ bytes, type, charset, pageEncoding, pack }: ScanJob): Promise<Scanned> | undefined {
    const start = this.#hasFailed ? undefined : this.#roomFor(bytes.length);
    if (start === undefined) return undefined;
    const job = { type, charset, pageEncoding, pack, start, end: start + copyShared(bytes, this.#ring, start) };
    if (this.#unsent.push(job) === 1) setImmediate(() => this.#worker.postMessage(this.#unsent.splice(0)));
    return new Promise((resolve, reject) => this.#waiting.push({ job, resolve, reject }));
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }

  #roomFor(size: number): number | undefined {
    const oldest = this.#waiting[0]?.job.start;
    const next = this.#waiting.at(-1)?.job.end ?? 0;
    if (oldest !== undefined && next <= oldest) return next + size <= oldest ? next : undefined;
    if (next + size <= CAPACITY) return next;
    return size <= (oldest ?? 0) ? 0 : undefined;
  }
}
