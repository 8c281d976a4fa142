import { scannersReady } from '../links/scan.ts';
import { serveJobs } from '../threads/worker-pool.ts';
import { flatten, type ScanOptions, scanNow } from './scan-job.ts';

await scannersReady('text/html');
serveJobs((bytes, options: ScanOptions) => flatten(scanNow(bytes, options)));
