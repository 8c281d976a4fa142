import { performance } from 'node:perf_hooks';
import { GENTLE, mostAtOnce } from '../fetch/limits.ts';

export interface PaceSettings {
  connections: number | null;
  gentle: boolean;
}

/** Milliseconds. `busy` counts only those in which this thread was working rather than waiting. */
export interface Clock {
  now(): number;
  busy(): number;
}

export interface Ticket {
  readonly at: number;
  readonly busy: number;
  /** Which limit the request began under. */
  readonly epoch: number;
}

/** A response time lies between these: an answer may have sat unread while this thread was busy. */
interface Latency {
  least: number;
  most: number;
}

const START = 4;
const START_UNDER_CAP = 8;
/** Response time is flat up to this multiple of the usual one, or this many milliseconds above it. */
const FLAT_RATIO = 1.3;
const FLAT_MS = 5;
/** This share of the scatter among response times is put down to chance. */
const SCATTER_SHARE = 0.3;
/** In rounds: the longest wait before growing again, and before cutting again after cuts that did not help. */
const LONGEST_HOLD = 64;
const LONGEST_PATIENCE = 8;
const CAUTIOUS_GAIN = 1 / 4;

const threadClock: Clock = {
  now: () => performance.now(),
  busy: () => performance.eventLoopUtilization().active,
};

interface Round {
  /** A queue at the server delays every request, while slow pages delay only themselves: the quick ones tell. */
  quick: Latency;
  /** The wider the times are scattered, the less a rise means. */
  scatter: number;
  mean: number;
}

function summarise(latencies: Latency[]): Round {
  const sorted = (bound: keyof Latency): number[] => latencies.map((latency) => latency[bound]).sort((a, b) => a - b);
  const [least, most] = [sorted('least'), sorted('most')];
  const quarter = (latencies.length - 1) >> 2;
  const quick = { least: least[quarter] ?? 0, most: most[quarter] ?? 0 };
  return {
    quick,
    scatter: (least.at(-1 - quarter) ?? 0) - quick.least,
    mean: least.reduce((sum, ms) => sum + ms) / least.length,
  };
}

/**
 * Finds how many requests one host takes at once without slowing down. It judges answers in rounds: a flat round
 * raises the limit and a slow one cuts it. Each cut is a trial, taken back if answers get no quicker.
 */
export class Pacer {
  multiplexed = false;

  readonly #clock: Clock;
  #settings: PaceSettings;
  #limit: number;
  #epoch = 0;
  #waiting = 0;
  #mostWaiting = 0;
  #round: Latency[] = [];
  /** Answers still to come from requests that began while a step up was filling the server's queue. */
  #unsettled = 0;
  /** The response time of this host when it is not loaded. */
  #usual = Infinity;
  /** The share by which the limit next grows. Undefined until the first cut. */
  #gain: number | undefined;
  /** The limit before the last step up, until a round at the new one has been flat. */
  #proven: number | undefined;
  #trial: { from: number; latency: number } | undefined;
  /** The limit at which the host last suffered. */
  #ceiling = 0;
  #hold = 0;
  #nextHold = 2;
  #slowRounds = 0;
  #patience = 1;
  #strainedAt = -1;

  constructor(settings: PaceSettings, clock: Clock = threadClock) {
    this.#settings = settings;
    this.#clock = clock;
    this.#limit = settings.connections === null ? START : START_UNDER_CAP;
  }

  get limit(): number {
    return Math.min(this.#limit, mostAtOnce(this.#settings, this.multiplexed));
  }

  configure(settings: PaceSettings): void {
    this.#limit = this.limit;
    this.#settings = settings;
  }

  begin(): Ticket {
    this.#mostWaiting = Math.max(this.#mostWaiting, ++this.#waiting);
    return { at: this.#clock.now(), busy: this.#clock.busy(), epoch: this.#epoch };
  }

  /** Healthy headers arrived. `queuedMs` is the part of the wait that went on getting a connection. */
  answered(ticket: Ticket, queuedMs = 0): void {
    this.#waiting--;
    if (ticket.epoch !== this.#epoch) return;
    // Once a host has suffered, each step up is judged only after it has taken its full effect.
    if (this.#unsettled-- > 0 && this.#gain !== undefined) return;
    const most = this.#clock.now() - ticket.at - queuedMs;
    this.#round.push({ most, least: most - (this.#clock.busy() - ticket.busy) });
    if (this.#round.length >= Math.min(Math.max(this.limit, this.#trial ? 8 : 4), 12)) this.#judgeRound();
  }

  /** A 429, a 503, a reset or a timeout. Requests that were under way together cut the limit once. */
  strained(ticket: Ticket): void {
    this.#waiting--;
    if (ticket.epoch <= this.#strainedAt) return;
    this.halve();
  }

  /** The host has shown that it cannot take the present pace. */
  halve(): void {
    this.#strainedAt = this.#epoch;
    this.#trial = undefined;
    this.#backOff(this.limit);
    this.#setLimit(this.#proven ?? this.limit >> 1);
  }

  /** Any other error. A quick refusal says nothing about how the host is coping. */
  ignore(_ticket: Ticket): void {
    this.#waiting--;
  }

  #judgeRound(): void {
    const round = summarise(this.#round);
    const { least, most } = round.quick;
    const settled = this.#unsettled <= -this.#round.length || this.#proven === undefined;
    const limitWasUsed = this.#mostWaiting > this.limit / 4;
    this.#round = [];
    this.#mostWaiting = this.#waiting;
    this.#usual = Math.min(this.#usual, most);
    const flat = least - round.scatter * SCATTER_SHARE <= Math.max(this.#usual * FLAT_RATIO, this.#usual + FLAT_MS);

    const trial = this.#trial;
    this.#trial = undefined;
    if (trial) {
      // In a queue, response time falls in step with the limit. Half of that fall is proof enough.
      const helped = round.mean <= (trial.latency * (1 + this.limit / trial.from)) / 2;
      if (!helped) {
        this.#takeBack(trial.from, most);
        return;
      }
      this.#backOff(trial.from);
    }
    if (flat) this.#onFlat(limitWasUsed);
    else if (trial || (settled && ++this.#slowRounds >= this.#patience)) this.#cut(round);
  }

  #onFlat(limitWasUsed: boolean): void {
    this.#slowRounds = 0;
    this.#proven = undefined;
    if (this.limit >= this.#ceiling) this.#nextHold = 2;
    if (this.#hold > 0) this.#hold--;
    else if (limitWasUsed && this.limit < mostAtOnce(this.#settings, this.multiplexed)) {
      const from = this.limit;
      const gain = this.#gain ?? (this.multiplexed ? 3 : 1);
      this.#setLimit(from + Math.ceil(from * gain));
      this.#proven = from;
      this.#unsettled = this.limit - from;
      if (this.#gain) this.#gain = Math.min(1, this.#gain * 2);
    }
  }

  #cut({ quick: { least, most }, mean }: Round): void {
    const from = this.limit;
    this.#slowRounds = 0;
    if (from <= GENTLE) {
      // Two requests at once are not what slows a site down.
      this.#usual = most;
      return;
    }
    // What the host gets through in its usual response time is what it can take at once.
    const capacity = Math.round((from * this.#usual) / least);
    this.#setLimit(Math.max(GENTLE, from >> 1, Math.min(capacity, Math.floor(from * 0.75))));
    this.#trial = { from, latency: mean };
  }

  /** The pages are slow in themselves. */
  #takeBack(limit: number, latency: number): void {
    this.#usual = latency;
    this.#patience = Math.min(this.#patience * 2, LONGEST_PATIENCE);
    this.#setLimit(limit);
  }

  #backOff(sufferedAt: number): void {
    this.#ceiling = sufferedAt;
    this.#gain = CAUTIOUS_GAIN;
    this.#hold = this.#nextHold;
    this.#nextHold = Math.min(this.#nextHold * 2, LONGEST_HOLD);
  }

  #setLimit(limit: number): void {
    this.#limit = Math.max(1, limit);
    this.#proven = undefined;
    this.#unsettled = 0;
    this.#epoch++;
    this.#round = [];
  }
}
