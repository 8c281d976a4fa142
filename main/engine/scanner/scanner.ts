import { WorkerPool } from '../threads/worker-pool.ts';
import { type FlatScan, runScanJob, type ScanJob, type Scanned, type ScanOptions, unflatten } from './scan-job.ts';

/** Below this, handing a document over costs more than scanning it. */
const SMALLEST_HANDED_OVER = 512;

/** Scans documents, on other cores where that is quicker. */
export class Scanner extends WorkerPool<ScanOptions, FlatScan> {
  constructor(threads: number) {
    super({ entry: 'scan-worker', threads, bytesBeforeThreads: 256 * 1024, mostBytesWaiting: 16 * 2 ** 20 });
  }

  scan(job: ScanJob): Promise<Scanned> {
    const { bytes, type, charset, pageEncoding, pack } = job;
    if (bytes.length < SMALLEST_HANDED_OVER) return runScanJob(job);
    return this.offer(bytes, { type, charset, pageEncoding, pack })?.then(unflatten) ?? runScanJob(job);
  }
}
