import { type ResourceLimits, Worker } from 'node:worker_threads';

/** V8 collects sooner under a lower ceiling. This one still leaves room for the largest document. */
const HEAP: ResourceLimits = { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 32 };

export interface Thread {
  worker: Worker;
  /** Settles when the thread is gone, with the error that ended it, if one did. */
  ended: Promise<Error | undefined>;
}

let warm: Thread | undefined;

/** Starts the next run's thread ahead of need. If no run comes, it does not hold the process open. */
export function warmUp(): void {
  warm ??= startThread('run-worker');
  warm.worker.unref();
}

export async function coolDown(): Promise<void> {
  if (warm) await endThread(takeRunThread());
}

export function takeRunThread(): Thread {
  const thread = warm ?? startThread('run-worker');
  warm = undefined;
  thread.worker.ref();
  return thread;
}

/** A thread is only ever asked to end: terminating one inside SQLite would abort the whole process. */
export function startThread(entry: 'run-worker' | 'query-worker'): Thread {
  const file = `./${entry}.js`;
  const worker = new Worker(new URL(file, import.meta.url), { resourceLimits: HEAP });
  const ended = new Promise<Error | undefined>((resolve) => {
    let crash: Error | undefined;
    worker.on('error', (error: Error) => {
      crash = error;
    });
    worker.once('exit', () => resolve(crash));
  });
  return { worker, ended };
}

export const END_THREAD = 'end';

export async function endThread({ worker, ended }: Thread): Promise<void> {
  worker.postMessage(END_THREAD);
  await ended;
}
