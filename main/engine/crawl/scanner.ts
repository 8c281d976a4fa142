import { JobThread } from '../threads/job-thread.ts';
import { type Parcel, runScanJob, type ScanJob, type Scanned, type ScanOptions, unwrap } from './scan-job.ts';

/** A small site is done before a thread would have started. */
const BYTES_BEFORE_THREADS = 256 * 1024;
/** Below this, handing a document over costs more than scanning it. */
const SMALLEST_HANDED_OVER = 512;
/** With this much waiting for a thread, the caller's own is the quicker. */
const MOST_BYTES_WAITING = 16 * 2 ** 20;

type ScanThread = JobThread<ScanOptions, Parcel>;
const startThread = (): ScanThread => new JobThread('scan-worker', MOST_BYTES_WAITING);

/** Scans documents, on other cores where that is quicker. */
export class Scanner {
  readonly #mostThreads: number;
  readonly #threads: ScanThread[] = [];
  #scannedBytes = 0;

  constructor(mostThreads: number) {
    this.#mostThreads = mostThreads;
  }

  /** Starts a thread ahead of need, while the first request is on its way. */
  warm(): void {
    if (this.#threads.length === 0 && this.#mostThreads > 0) this.#threads.push(startThread());
  }

  scan(job: ScanJob): Promise<Scanned> {
    if (job.bytes.length < SMALLEST_HANDED_OVER) return runScanJob(job);
    this.#scannedBytes += job.bytes.length;
    const threads = this.#threads;
    while (this.#scannedBytes > BYTES_BEFORE_THREADS && threads.length < this.#mostThreads) threads.push(startThread());
    threads.sort((a, b) => a.backlog - b.backlog);
    const [idlest] = threads;
    const isWorthIt = idlest?.isReady || this.#scannedBytes > BYTES_BEFORE_THREADS;
    const { bytes, type, charset, pageEncoding, pack } = job;
    return (isWorthIt && idlest?.offer(bytes, { type, charset, pageEncoding, pack })?.then(unwrap)) || runScanJob(job);
  }

  async close(): Promise<void> {
    await Promise.all(this.#threads.splice(0).map((thread) => thread.close()));
  }
}
