import { setTimeout as sleep } from 'node:timers/promises';
import type { Failure } from '../../../app/reasons.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { isTransient, retryAfterMs } from '../fetch/status.ts';
import { fetchFollowing, readUpTo } from './aside.ts';
import type { Crawl } from './crawl.ts';
import { backOffMs, failureIn, LONGEST_WAIT_MS } from './failures.ts';
import { parseRobots, ROBOTS_LIMIT_BYTES } from './robots-file.ts';

export type RobotsFile = ReturnType<typeof parseRobots>;
type Answer = RobotsFile | { failure: Failure };

/** RFC 9309, section 2.4. */
const FRESH_FOR_MS = 24 * 3600_000;
const NO_RULES = Buffer.alloc(0);

/** Each origin's robots.txt, fetched once. */
export class Robots {
  readonly #crawl: Crawl;
  readonly #answers = new Map<string, Promise<Answer>>();

  constructor(crawl: Crawl) {
    this.#crawl = crawl;
  }

  /** `typed` says that the user gave this origin, so it may be private. */
  of(origin: string, typed = false): Promise<Answer> {
    const answer = this.#answers.get(origin) ?? this.#load(origin, typed);
    this.#answers.set(origin, answer);
    return answer;
  }

  /** Why the address may not be requested, if it may not. */
  async objection(url: Address, origin: string, typed = false): Promise<Failure | undefined> {
    if (!this.#crawl.workspace.settings.obeyRobots) return undefined;
    const answer = await this.of(origin, typed);
    if ('failure' in answer) return answer.failure;
    return answer.allows(url) ? undefined : { reason: 'robots' };
  }

  async #load(origin: string, typed: boolean): Promise<Answer> {
    const { workspace, hosts } = this.#crawl;
    const { store, settings } = workspace;
    const kept = store.get<{ body: Uint8Array; fetchedAt: number }>(
      'SELECT body, fetchedAt FROM robots WHERE origin = ?',
      origin,
    );
    let body = kept && Date.now() - kept.fetchedAt < FRESH_FOR_MS ? kept.body : undefined;
    if (!body) {
      const fetched = await this.#fetch(origin, typed);
      if (Buffer.isBuffer(fetched))
        store.run('INSERT OR REPLACE INTO robots VALUES (?, ?, ?)', origin, fetched, Date.now());
      else if (!kept) return { failure: fetched };
      body = Buffer.isBuffer(fetched) ? fetched : kept?.body;
    }
    const file = parseRobots(origin, Buffer.from(body ?? NO_RULES));
    hosts.at(origin).crawlDelayMs = settings.obeyRobots ? file.crawlDelayMs : 0;
    return file;
  }

  async #fetch(origin: string, typed: boolean): Promise<Buffer | Failure> {
    const { workspace, hosts, signal } = this.#crawl;
    for (let failures = 1; ; failures++) {
      await hosts.at(origin).turn(signal);
      const answer = await this.#fetchOnce(origin, typed);
      if (Buffer.isBuffer(answer) || signal.aborted) return answer;
      const mayPass = answer.reason === 'robots-unreachable' || isTransient(answer);
      if (!mayPass || failures > workspace.settings.retries) return answer;
      await sleep(backOffMs(failures), undefined, { signal }).catch(() => {});
    }
  }

  /** A file that is not there forbids nothing; one that cannot be reached forbids everything. */
  async #fetchOnce(origin: string, typed: boolean): Promise<Buffer | Failure> {
    const { client, hosts, signal } = this.#crawl;
    const answer = await fetchFollowing(client, `${origin}/robots.txt` as Address, { signal, start: typed });
    if ('failure' in answer) {
      const { reason } = answer.failure;
      return reason === 'redirect-loop' || reason === 'bad-redirect' ? NO_RULES : answer.failure;
    }
    const { reply } = answer;
    try {
      if (reply.status >= 200 && reply.status < 300) return (await readUpTo(reply, ROBOTS_LIMIT_BYTES)).bytes;
      if (reply.status < 500 && reply.status !== 429) return NO_RULES;
      hosts.at(origin).holdFor(Math.min(retryAfterMs(reply.headers) ?? 0, LONGEST_WAIT_MS));
      return { reason: 'robots-unreachable', status: reply.status };
    } catch (error) {
      return failureIn(error);
    } finally {
      reply.cancel();
    }
  }
}
