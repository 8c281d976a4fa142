import { scannersReady } from '../links/scan.ts';
import { serveJobs } from '../threads/serve-jobs.ts';
import { type ScanOptions, scanNow, wrap } from './scan-job.ts';

await scannersReady('text/html');
serveJobs((bytes, options: ScanOptions) => wrap(scanNow(bytes, options)));
