import { setTimeout as sleep } from 'node:timers/promises';
import type { Progress } from '../../../app/progress.ts';
import type { Settings } from '../../../app/project.ts';
import { Pacer } from './pacer.ts';

type Pace = Pick<Settings, 'connections' | 'gentle'>;

/** Shorter waits pass before anyone could read about them. */
const WORTH_MENTIONING_MS = 1500;

/** How fast one origin may be asked. It outlives pauses, as the site's wishes do. */
export class Host {
  readonly pacer: Pacer;
  crawlDelayMs = 0;
  notBefore = 0;
  cause: NonNullable<Progress['wait']>['cause'] = 'crawl-delay';

  constructor(pace: Pace) {
    this.pacer = new Pacer(pace);
  }

  /** Holds back every request to this origin. */
  holdFor(ms: number): void {
    this.notBefore = Math.max(this.notBefore, Date.now() + ms);
    this.cause = 'slow-down';
  }

  /** Resolves when a request may go out, and counts it as gone. */
  async turn(signal: AbortSignal): Promise<void> {
    while (this.notBefore > Date.now() && !signal.aborted) {
      await sleep(Math.min(this.notBefore - Date.now(), 60_000), undefined, { signal }).catch(() => {});
    }
    if (this.crawlDelayMs === 0 || signal.aborted) return;
    this.notBefore = Date.now() + this.crawlDelayMs;
    this.cause = 'crawl-delay';
  }
}

export class Hosts {
  readonly #hosts = new Map<string, Host>();
  #pace: Pace;

  constructor(pace: Pace) {
    this.#pace = pace;
  }

  at(origin: string): Host {
    const host = this.#hosts.get(origin) ?? new Host(this.#pace);
    this.#hosts.set(origin, host);
    return host;
  }

  configure(pace: Pace): void {
    this.#pace = pace;
    for (const { pacer } of this.#hosts.values()) pacer.configure(pace);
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
