import { setTimeout as sleep } from 'node:timers/promises';
import type { Host } from './hosts.ts';

/** What a ban, an outage or an overloaded server answers. */
export const REFUSALS: ReadonlySet<number> = new Set([403, 429, 500, 502, 503, 504, 508]);

const BURST = 3;
const LARGEST_BURST = 64;
/** This many good answers in a row end a burst. */
const CALM = 20;
/** The pauses between single probes, in seconds. */
const PATIENT = [1, 2, 4, 8, 15, 20, 30, 30];
const BRIEF = [1, 2, 4, 8];
/** How long a host that was given up is left alone. */
const LEFT_ALONE_MS = 60_000;
const LONGEST_DRAIN_MS = 2000;

/** `recovered`: the fault was the site's, and is over. `own-fault`: only these addresses are refused. */
export type Finding = 'recovered' | 'own-fault' | 'still-refusing';

export interface Inquiry<Request> {
  signal: AbortSignal;
  /** Whether the host answers a request that is sent alone. */
  works(request: Request): Promise<boolean>;
  /** Something that worked in an earlier run. */
  workedBefore(): Request | undefined;
  isWorthPatience: boolean;
  /** Told which requests were refused in vain. */
  onRecovered(requests: Request[]): void;
}

/** Tells a struggling or banning host from addresses that are simply closed, and gives the first its rest. */
export class Relief<Request extends { use?: string }> {
  /** The last page, and the last other file, that worked. */
  readonly #good = new Map<boolean, Request>();
  #refused: Request[] = [];
  #burst = BURST;
  #calm = 0;
  /** Nothing has worked since a burst was put down to its addresses. */
  #isBarren = false;
  #hasWaitedInVain = false;
  #inquiry?: Promise<Finding>;
  #givenUp?: { until: number; status: number };

  constructor(private readonly host: Host) {}

  /** The status with which the host was refusing when it was given up, for as long as it is left alone. */
  get lastRefusal(): number | undefined {
    return this.#givenUp && this.#givenUp.until > Date.now() ? this.#givenUp.status : undefined;
  }

  worked(request: Request): void {
    this.#good.set(request.use === 'page', request);
    this.#isBarren = false;
    if (++this.#calm === CALM) this.#refused = [];
  }

  /** A burst holds the host still while it is looked into. Each fruitless look takes a larger one for the next. */
  async refused(request: Request, status: number, inquiry: Inquiry<Request>): Promise<Finding> {
    this.#calm = 0;
    if (!this.#refused.includes(request)) this.#refused.push(request);
    if (!this.#inquiry && this.#refused.length >= this.#burst) {
      this.#inquiry = this.host
        .rest(() => this.#inquire(request, status, inquiry))
        .then((finding) => {
          const refused = this.#refused.splice(0);
          this.#inquiry = undefined;
          this.#burst = finding === 'own-fault' ? Math.min(2 * this.#burst, LARGEST_BURST) : BURST;
          this.#isBarren = finding === 'own-fault';
          if (finding === 'recovered') inquiry.onRecovered(refused);
          if (finding === 'still-refusing' && !inquiry.signal.aborted)
            this.#givenUp = { until: Date.now() + LEFT_ALONE_MS, status };
          return finding;
        });
    }
    return this.#inquiry ?? 'own-fault';
  }

  async #inquire(request: Request, status: number, inquiry: Inquiry<Request>): Promise<Finding> {
    const { host } = this;
    const recent = this.#good.get(request.use === 'page') ?? this.#good.get(request.use !== 'page');
    const good = recent ?? inquiry.workedBefore();
    for (let waited = 0; host.asking > 0 && waited < LONGEST_DRAIN_MS; waited += 10) await sleep(10);
    if (good && !(await inquiry.works(good))) {
      if (!(await this.#waitFor(good, recent && inquiry.isWorthPatience ? PATIENT : BRIEF, inquiry)))
        return 'still-refusing';
      // A ban answers the rate of requests, which fewer connections alone do not lower.
      if (status === 403 || status === 429) host.spaceOut();
    } else if (!(await inquiry.works(request))) {
      // A cache may keep old pages up while the site behind it is down.
      const mayBeDown = status !== 403 && (this.#isBarren || !good) && !this.#hasWaitedInVain;
      if (!mayBeDown) return 'own-fault';
      this.#hasWaitedInVain = !(await this.#waitFor(request, BRIEF, inquiry));
      if (this.#hasWaitedInVain) return 'own-fault';
    }
    host.pacer.halve();
    return 'recovered';
  }

  async #waitFor(probe: Request, pauses: number[], { signal, works }: Inquiry<Request>): Promise<boolean> {
    for (const seconds of pauses) {
      this.host.holdFor(seconds * 1000, 'refusing');
      if (await works(probe)) return true;
      if (signal.aborted) break;
    }
    return false;
  }
}
