import { serveJobs } from '../threads/serve-jobs.ts';
import { extract } from './text-job.ts';

serveJobs(extract);
