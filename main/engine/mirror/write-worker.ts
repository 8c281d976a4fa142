import { workerData } from 'node:worker_threads';
import { drain, QUEUED, type SharedQueue } from './write-queue.ts';

const queue: SharedQueue = workerData;
for (;;) Atomics.wait(queue.counters, QUEUED, drain(queue));
