import { parentPort, workerData } from 'node:worker_threads';
import type { Placed } from './job-thread.ts';

/** Results are held back no longer than this much work takes, as the other thread may be waiting for them. */
const BYTES_PER_MESSAGE = 256 * 1024;

/** Makes this thread the far end of a `JobThread`. */
export function serveJobs<Job, Result>(work: (bytes: Buffer, job: Job) => Result): void {
  const ring = Buffer.from((workerData as Uint8Array).buffer);
  parentPort?.on('message', (jobs: Placed<Job>[]) => {
    const results: Result[] = [];
    let bytes = 0;
    for (const { job, start, end } of jobs) {
      bytes += end - start;
      if (bytes > BYTES_PER_MESSAGE && results.length > 0) {
        parentPort?.postMessage(results.splice(0));
        bytes = end - start;
      }
      results.push(work(ring.subarray(start, end), job));
    }
    parentPort?.postMessage(results);
  });
  parentPort?.postMessage([]);
}
