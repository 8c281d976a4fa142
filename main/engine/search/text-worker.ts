import { serveJobs } from '../threads/worker-pool.ts';
import { extract } from './text-job.ts';

serveJobs(extract);
