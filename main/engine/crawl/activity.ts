import { EventEmitter, setMaxListeners } from 'node:events';
import type { Halt, RunResult } from '../../../app/progress.ts';

export interface Interruption {
  halt?: Halt;
  failure?: RunResult['failure'];
}

/** The work that a crawl has under way, and whatever has told it to stop. */
export class Activity {
  readonly #abort = new AbortController();
  readonly signal = this.#abort.signal;
  working = 0;
  interruption?: Interruption;
  /** After a fault, the store may hold half of a change, and must not be committed. */
  fault?: { error: unknown };
  readonly #news = new EventEmitter().setMaxListeners(0);

  /** `onChange` is told when work has ended, and of a halt. */
  constructor(private readonly onChange: () => void) {
    setMaxListeners(0, this.signal);
  }

  /** Drops what is in flight, which stays queued. */
  halt(halt?: Halt, failure?: RunResult['failure']): void {
    this.interruption ??= { halt, failure };
    this.#abort.abort();
    for (const id of this.#news.eventNames()) this.#news.emit(id);
    this.onChange();
  }

  fail(error: unknown): void {
    this.fault ??= { error };
    this.halt();
  }

  /** Runs work that the crawl has to wait for. An error in it ends the crawl. */
  async track<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    this.working++;
    try {
      return await work();
    } catch (error) {
      return void this.fail(error);
    } finally {
      this.working--;
      this.onChange();
    }
  }

  announce(id: number): void {
    this.#news.emit(String(id));
  }

  /** Resolves when something has happened to a row, or the crawl halts. */
  news(id: number): Promise<void> {
    return new Promise((resolve) => this.#news.once(String(id), resolve));
  }
}
