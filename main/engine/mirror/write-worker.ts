import { serveJobs } from '../threads/worker-pool.ts';
import { tryWriting } from './write-queue.ts';

serveJobs(tryWriting);
