import { parentPort, workerData } from 'node:worker_threads';
import { scannersReady } from '../links/scan.ts';
import { type Parcel, scanNow, wrap } from './scan-job.ts';
import type { SharedJob } from './scan-thread.ts';

/** Results are held back no longer than this much scanning takes, as the crawl may be waiting for their links. */
const BYTES_PER_MESSAGE = 256 * 1024;

const ring: Uint8Array = workerData;
await scannersReady('text/html');
parentPort?.on('message', (jobs: SharedJob[]) => {
  const parcels: Parcel[] = [];
  let bytes = 0;
  for (const job of jobs) {
    bytes += job.end - job.start;
    if (bytes > BYTES_PER_MESSAGE && parcels.length > 0) {
      parentPort?.postMessage(parcels.splice(0));
      bytes = job.end - job.start;
    }
    parcels.push(wrap(scanNow(ring.subarray(job.start, job.end), job)));
  }
  parentPort?.postMessage(parcels);
});
parentPort?.postMessage([]);
