import { type ResourceLimits, Worker } from 'node:worker_threads';
import { copyShared } from './shared-memory.ts';

/** A job, with the place of its bytes in the memory that both threads share. */
export interface Placed<Job> {
  job: Job;
  start: number;
  end: number;
}

interface Waiting<Job, Result> {
  placed: Placed<Job>;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** A thread that works on documents in the order given. Their bytes go round a ring, and messages carry many jobs. */
export class JobThread<Job, Result> {
  readonly #ring: Uint8Array;
  readonly #worker: Worker;
  readonly #waiting: Waiting<Job, Result>[] = [];
  readonly #unsent: Placed<Job>[] = [];
  #hasFailed = false;
  isReady = false;

  /** `entry` calls `serveJobs`. No more than `capacity` bytes wait for it. */
  constructor(entry: 'scan-worker' | 'text-worker', capacity: number, resourceLimits?: ResourceLimits) {
    const file = `./${entry}.js`;
    this.#ring = new Uint8Array(new SharedArrayBuffer(capacity));
    this.#worker = new Worker(new URL(file, import.meta.url), { workerData: this.#ring, resourceLimits });
    this.#worker.on('message', (results: Result[]) => {
      this.isReady = true;
      for (const result of results) this.#waiting.shift()?.resolve(result);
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
  offer(bytes: Uint8Array, job: Job): Promise<Result> | undefined {
    const start = this.#hasFailed ? undefined : this.#roomFor(bytes.length);
    if (start === undefined) return undefined;
    const placed = { job, start, end: start + copyShared(bytes, this.#ring, start) };
    if (this.#unsent.push(placed) === 1) setImmediate(() => this.#worker.postMessage(this.#unsent.splice(0)));
    return new Promise((resolve, reject) => this.#waiting.push({ placed, resolve, reject }));
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }

  #roomFor(size: number): number | undefined {
    const oldest = this.#waiting[0]?.placed.start;
    const next = this.#waiting.at(-1)?.placed.end ?? 0;
    if (oldest !== undefined && next <= oldest) return next + size <= oldest ? next : undefined;
    if (next + size <= this.#ring.length) return next;
    return size <= (oldest ?? 0) ? 0 : undefined;
  }
}
