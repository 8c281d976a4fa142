import { setImmediate as breathe } from 'node:timers/promises';

export type OnProgress = (done: number, total: number) => void;

const BREATH_MS = 10;
const REPORT_MS = 100;

/** Counts the steps of a long task, and lets its thread hear messages, a cancellation among them, in between. */
export class Steps {
  readonly #total: number;
  readonly #onProgress?: OnProgress;
  readonly signal?: AbortSignal;
  #done = 0;
  #breathedAt = 0;
  #reportedAt = -REPORT_MS;

  constructor(total: number, onProgress?: OnProgress, signal?: AbortSignal) {
    this.#total = total;
    this.#onProgress = onProgress;
    this.signal = signal;
  }

  /** Throws once the task is cancelled. Work that is not counted takes 0 steps. */
  async take(count = 1): Promise<void> {
    this.#done += count;
    const now = performance.now();
    if (now - this.#reportedAt >= REPORT_MS || (count > 0 && this.#done === this.#total)) {
      this.#reportedAt = now;
      this.#onProgress?.(this.#done, this.#total);
    }
    if (now - this.#breathedAt >= BREATH_MS) {
      await breathe();
      this.#breathedAt = performance.now();
    }
    this.signal?.throwIfAborted();
  }
}
