import type { Failure } from '../../../app/reasons.ts';
import { parseRobots, type RobotsFile } from './robots-file.ts';

/** RFC 9309, section 2.4. */
const FRESH_FOR_MS = 24 * 3600_000;

type Kept = { body: Uint8Array; fetchedAt: number };
export type RobotsAnswer = RobotsFile | { failure: Failure };

export interface RobotsCache {
  get(origin: string): Kept | undefined;
  set(origin: string, kept: Kept): void;
}

/** Each origin's robots.txt, fetched once a day. One that cannot be reached is as it last was, or forbids everything. */
export class Robots {
  readonly #answers = new Map<string, { answer: Promise<RobotsAnswer>; staleAt: number }>();

  constructor(
    private readonly cache: RobotsCache,
    private readonly fetch: (origin: string, isTyped: boolean) => Promise<Buffer | Failure>,
  ) {}

  /** `isTyped` says that the user gave this origin, so it may be private. */
  of(origin: string, isTyped = false): Promise<RobotsAnswer> {
    let known = this.#answers.get(origin);
    if (!known || known.staleAt < Date.now()) {
      const kept = this.cache.get(origin);
      const isFresh = kept !== undefined && kept.fetchedAt + FRESH_FOR_MS > Date.now();
      known = {
        answer: this.#load(origin, isTyped, kept, isFresh),
        staleAt: (isFresh ? kept.fetchedAt : Date.now()) + FRESH_FOR_MS,
      };
      this.#answers.set(origin, known);
    }
    return known.answer;
  }

  async #load(origin: string, isTyped: boolean, kept: Kept | undefined, isFresh: boolean): Promise<RobotsAnswer> {
    const fetched = isFresh ? undefined : await this.fetch(origin, isTyped);
    if (Buffer.isBuffer(fetched)) {
      this.cache.set(origin, { body: fetched, fetchedAt: Date.now() });
      return parseRobots(origin, fetched);
    }
    return fetched && !kept ? { failure: fetched } : parseRobots(origin, Buffer.from(kept?.body ?? ''));
  }
}
