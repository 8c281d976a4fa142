import { parentPort } from 'node:worker_threads';
import { scannersReady } from '../links/scan.ts';
import { runScanJob, type ScanJob } from './scan-job.ts';

await scannersReady('text/html');
parentPort?.on('message', async ({ ticket, job }: { ticket: number; job: ScanJob }) => {
  parentPort?.postMessage({ ticket, scanned: await runScanJob(job) });
});
parentPort?.postMessage({ ticket: 0 });
