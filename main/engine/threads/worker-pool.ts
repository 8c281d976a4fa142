import {
  MessageChannel,
  type MessagePort,
  type ResourceLimits,
  receiveMessageOnPort,
  Worker,
  workerData,
} from 'node:worker_threads';

export interface PoolOptions {
  /** A file that calls `serveJobs`. */
  entry: 'scan-worker' | 'text-worker' | 'write-worker';
  threads: number;
  /** Less work than this is done before a thread would have started. */
  bytesBeforeThreads: number;
  /** With more waiting for a thread, the caller's own is the quicker. */
  mostBytesWaiting: number;
  resourceLimits?: ResourceLimits;
}

/** What a pool shares with one of its threads. */
interface Shared {
  port: MessagePort;
  /** The bytes of the jobs that are waiting go round this. */
  ring: Uint8Array;
  /** Counts the thread's messages, for a pool that blocks until the next. */
  posted: Int32Array;
}

type Placed<Job> = [job: Job, start: number, end: number];

interface Settlers<Result> {
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** A message costs about as much as a small job, so each carries several, but no more work than this. */
const JOBS_PER_MESSAGE = 16;
const BYTES_PER_MESSAGE = 256 * 1024;

/** A thread that works on its jobs in the order given. */
class Thread<Job, Result> {
  readonly worker: Worker;
  readonly waiting: [Placed<Job>, Settlers<Result>][] = [];
  readonly #shared: Shared;
  readonly #unsent: Placed<Job>[] = [];
  #isReady = false;

  constructor({ entry, mostBytesWaiting, resourceLimits }: PoolOptions) {
    const { port1, port2: port } = new MessageChannel();
    const ring = new Uint8Array(new SharedArrayBuffer(mostBytesWaiting));
    this.#shared = { port: port1, ring, posted: new Int32Array(new SharedArrayBuffer(4)) };
    const file = `./${entry}.js`;
    const options = { workerData: { ...this.#shared, port }, transferList: [port], resourceLimits };
    this.worker = new Worker(new URL(file, import.meta.url), options).on('error', (error) => {
      port1.close();
      this.#isReady = false;
      for (const [, { reject }] of this.waiting.splice(0)) reject(error);
    });
    port1.on('message', (results) => this.#settle(results));
  }

  submit(bytes: Uint8Array, job: Job, settlers: Settlers<Result>): boolean {
    let start = this.#roomFor(bytes.length);
    if (start === undefined) {
      // A caller that does not yield has not seen the latest results.
      this.#collect();
      start = this.#roomFor(bytes.length);
    }
    if (start === undefined) return false;
    // `fill` is a plain memcpy, where `set` goes through shared memory byte by byte.
    if (bytes.length > 0) Buffer.from(this.#shared.ring.buffer, start, bytes.length).fill(bytes);
    const placed: Placed<Job> = [job, start, start + bytes.length];
    this.waiting.push([placed, settlers]);
    if (this.#unsent.push(placed) === 1) setImmediate(() => this.#send());
    if (this.#unsent.length === JOBS_PER_MESSAGE) this.#send();
    return true;
  }

  /** Takes the results that have come, without waiting for the event loop. */
  #collect(): void {
    const { port } = this.#shared;
    for (let got = receiveMessageOnPort(port); got; got = receiveMessageOnPort(port)) this.#settle(got.message);
  }

  drain(): void {
    this.#send();
    do {
      const seen = Atomics.load(this.#shared.posted, 0);
      this.#collect();
      if (this.waiting.length > 0) Atomics.wait(this.#shared.posted, 0, seen);
    } while (this.waiting.length > 0);
  }

  #send(): void {
    if (this.#unsent.length > 0) this.#shared.port.postMessage(this.#unsent.splice(0));
  }

  #settle(results: Result[]): void {
    this.#isReady = true;
    for (const result of results) this.waiting.shift()?.[1].resolve(result);
  }

  #roomFor(size: number): number | undefined {
    if (!this.#isReady) return undefined;
    const oldest = this.waiting[0]?.[0][1];
    const next = this.waiting.at(-1)?.[0][2] ?? 0;
    if (oldest !== undefined && next <= oldest) return next + size <= oldest ? next : undefined;
    if (next + size <= this.#shared.ring.length) return next;
    return size <= (oldest ?? 0) ? 0 : undefined;
  }
}

/**
 * Works on documents on other cores. A commit must wait for its files without yielding, which a pool of promises
 * such as tinypool cannot do.
 */
export class WorkerPool<Job, Result> {
  readonly #options: PoolOptions;
  readonly #threads: Thread<Job, Result>[] = [];
  #bytesOffered = 0;

  constructor(options: PoolOptions) {
    this.#options = options;
  }

  /** Starts threads ahead of need, until there are `count` or as many as allowed. */
  warm(count = 1): void {
    while (this.#threads.length < Math.min(count, this.#options.threads)) this.#threads.push(new Thread(this.#options));
  }

  /** False if no thread can take the job now, so that the caller had better do it. */
  submit(bytes: Uint8Array, job: Job, settlers: Settlers<Result>): boolean {
    this.#bytesOffered += bytes.length;
    if (this.#bytesOffered > this.#options.bytesBeforeThreads) this.warm(Infinity);
    this.#threads.sort((a, b) => a.waiting.length - b.waiting.length);
    return this.#threads.some((thread) => thread.submit(bytes, job, settlers));
  }

  offer(bytes: Uint8Array, job: Job): Promise<Result> | undefined {
    const result = Promise.withResolvers<Result>();
    return this.submit(bytes, job, result) ? result.promise : undefined;
  }

  /** Blocks until every submitted job has its result. */
  drain(): void {
    for (const thread of this.#threads) thread.drain();
  }

  async close(): Promise<void> {
    await Promise.all(this.#threads.splice(0).map(({ worker }) => worker.terminate()));
  }
}

/** Makes this thread one of a `WorkerPool`. Its first, empty message says that it is ready. */
export function serveJobs<Job, Result>(work: (bytes: Buffer, job: Job) => Result): void {
  const { port, ring, posted } = workerData as Shared;
  const results: Result[] = [];
  let bytesDone = 0;
  const post = (): void => {
    port.postMessage(results.splice(0));
    bytesDone = 0;
    Atomics.add(posted, 0, 1);
    Atomics.notify(posted, 0);
  };
  port.on('message', (jobs: Placed<Job>[]) => {
    for (const [job, start, end] of jobs) {
      if (results.length > 0 && bytesDone + end - start > BYTES_PER_MESSAGE) post();
      results.push(work(Buffer.from(ring.buffer, start, end - start), job));
      bytesDone += end - start;
    }
    post();
  });
  post();
}
