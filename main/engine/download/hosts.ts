import { setTimeout as sleep } from 'node:timers/promises';
import type { Progress } from '../../../app/progress.ts';
import type { Settings } from '../../../app/project.ts';
import { Pacer } from './pacer.ts';

type Pace = Pick<Settings, 'connections' | 'gentle'>;
type Wait = NonNullable<Progress['wait']>;

/** Shorter waits pass before anyone could read about them. */
const WORTH_MENTIONING_MS = 1500;

/** The gap between requests after a first ban, and its bounds. It shrinks a little with each request. */
const GAP = { firstMs: 60, longestMs: 2000, shortestMs: 5, decay: 0.997 };

/** A place among an origin's requests. Giving it back twice does no harm. */
export interface Slot {
  release(): void;
  /** Releases it to the next request at once, without waiting for the event loop to turn. */
  passOn(): void;
}

/** How fast one origin may be asked. It outlives pauses, as the site's wishes do. */
export class Host {
  readonly pacer: Pacer;
  crawlDelayMs = 0;
  notBefore = 0;
  cause: Wait['cause'] = 'crawl-delay';
  /** Slots that are taken, and requests that wait for their headers. */
  active = 0;
  asking = 0;
  isResting = false;
  #gapMs = 0;
  readonly #line: ((slot: Slot) => void)[] = [];
  readonly #onChange: (change: number, atOnce?: boolean) => void;

  constructor(pace: Pace, onChange: (change: number, atOnce?: boolean) => void) {
    this.pacer = new Pacer(pace);
    this.#onChange = onChange;
  }

  get hasRoom(): boolean {
    return this.active < this.pacer.limit && !this.isResting;
  }

  /** The caller has seen that there is room. */
  takeSlot(): Slot {
    let isReleased = false;
    const release = (atOnce: boolean): void => {
      if (isReleased) return;
      isReleased = true;
      this.active--;
      this.#lend(-1, atOnce);
    };
    this.active++;
    this.#onChange(1);
    return { release: () => release(false), passOn: () => release(true) };
  }

  /** Those who wait here come before the queue. */
  awaitSlot(): Promise<Slot> {
    return this.hasRoom ? Promise.resolve(this.takeSlot()) : new Promise((lend) => this.#line.push(lend));
  }

  /** Gives out no slot until `work` is done. */
  async rest<Result>(work: () => Promise<Result>): Promise<Result> {
    this.isResting = true;
    try {
      return await work();
    } finally {
      this.isResting = false;
      this.#lend(0);
    }
  }

  spaceOut(): void {
    this.#gapMs = Math.min(Math.max(GAP.firstMs, 2 * this.#gapMs), GAP.longestMs);
  }

  /** Holds back every request to this origin. */
  holdFor(ms: number, cause: Wait['cause'] = 'slow-down'): void {
    if (Date.now() + ms <= this.notBefore) return;
    this.notBefore = Date.now() + ms;
    this.cause = cause;
  }

  /** Resolves when a request may go out, and counts it as gone. */
  async turn(signal: AbortSignal): Promise<void> {
    while (this.notBefore > Date.now() && !signal.aborted) {
      await sleep(Math.min(this.notBefore - Date.now(), 60_000), undefined, { signal }).catch(() => {});
    }
    if (this.crawlDelayMs > 0 && !signal.aborted) this.holdFor(this.crawlDelayMs, 'crawl-delay');
    if (this.#gapMs < GAP.shortestMs) return;
    this.holdFor(this.#gapMs);
    this.#gapMs *= GAP.decay;
  }

  #lend(change: number, atOnce?: boolean): void {
    while (this.#line.length > 0 && this.hasRoom) this.#line.shift()?.(this.takeSlot());
    this.#onChange(change, atOnce);
  }
}

export class Hosts {
  /** Slots that are taken, over all origins. */
  active = 0;
  onRoom: (origin: string, atOnce?: boolean) => void = () => {};
  readonly #hosts = new Map<string, Host>();
  #pace: Pace;

  constructor(pace: Pace) {
    this.#pace = pace;
  }

  at(origin: string): Host {
    let host = this.#hosts.get(origin);
    if (!host) {
      host = new Host(this.#pace, (change, atOnce) => {
        this.active += change;
        if (change <= 0) this.onRoom(origin, atOnce);
      });
      this.#hosts.set(origin, host);
    }
    return host;
  }

  configure(pace: Pace): void {
    this.#pace = pace;
    for (const [origin, { pacer }] of this.#hosts) {
      pacer.configure(pace);
      this.onRoom(origin);
    }
  }

  longestWait(): Progress['wait'] {
    let longest: Progress['wait'];
    for (const [origin, { notBefore, cause }] of this.#hosts) {
      const toBeat = longest?.until ?? Date.now() + WORTH_MENTIONING_MS;
      if (notBefore > toBeat) longest = { host: new URL(origin).host, until: notBefore, cause };
    }
    return longest;
  }
}
