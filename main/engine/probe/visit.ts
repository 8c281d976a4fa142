import { addressProblem, startCandidates } from '../../../app/addresses.ts';
import { Refusal } from '../../../app/errors.ts';
import { withoutRoute } from '../../../app/hash-routes.ts';
import type { Settings } from '../../../app/project.ts';
import type { Failure } from '../../../app/reasons.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { fetchFollowing, readUpTo } from '../crawl/aside.ts';
import { parseRobots, ROBOTS_LIMIT_BYTES, type RobotsFile } from '../crawl/robots-file.ts';
import { type Client, createClient, type Reply } from '../fetch/client.ts';
import { failureOf } from '../fetch/faults.ts';
import type { SystemProxy } from '../fetch/proxy.ts';
import type { Secrets } from '../fetch/secrets.ts';
import { failureOfStatus, lacksHttps } from '../fetch/status.ts';
import { originOf } from '../fetch/visitor.ts';

/** Someone is watching a spinner, so a probe is less patient than a copy. */
const PROBE_MS = 15_000;
const SILENCE_SECONDS = 7;
const ERROR_PAGE_BYTES = 64 * 1024;

export type Opened = { url: Address } & ({ reply: Reply } | { failure: Failure });

/** A short look at a site, before any copy exists. It ends in time whatever the site does. */
export class Visit {
  readonly #client: Client;
  readonly #deadline = AbortSignal.timeout(PROBE_MS);

  constructor(settings: Settings, secrets: Secrets, systemProxy?: SystemProxy) {
    const impatient = { ...settings, maxRate: null, timeout: Math.min(settings.timeout, SILENCE_SECONDS) };
    this.#client = createClient({ settings: impatient, secrets, systemProxy });
  }

  get outOfTime(): boolean {
    return this.#deadline.aborted;
  }

  /** Follows redirects to a successful reply, whose body is the caller's to read or cancel. */
  async open(address: Address, start = false): Promise<Opened> {
    const followed = await fetchFollowing(this.#client, withoutRoute(address), { start, signal: this.#deadline });
    const { url } = followed;
    if ('failure' in followed) return { url, failure: this.#inTime(followed.failure) };
    const { status, headers } = followed.reply;
    if (status < 300) return followed;
    const body = await this.read(followed.reply, ERROR_PAGE_BYTES);
    return { url, failure: failureOfStatus(status, headers, 'reason' in body ? undefined : body) };
  }

  /** Opens a start address as it was typed. */
  async openTyped(typed: string): Promise<Opened> {
    const [first, plain] = startCandidates(typed);
    if (!first) throw new Refusal('bad-input', `${addressProblem(typed)}.`);
    const opened = await this.open(first, true);
    const unanswered = 'failure' in opened && opened.url === withoutRoute(first) && lacksHttps(opened.failure);
    return plain && unanswered ? this.open(plain, true) : opened;
  }

  /** The start of a body. The rest is dropped. */
  async read(reply: Reply, limit: number): Promise<Buffer | Failure> {
    try {
      return (await readUpTo(reply, limit)).bytes;
    } catch (error) {
      return this.#inTime(failureOf(error));
    } finally {
      reply.cancel();
    }
  }

  /** The robots.txt that governs an address. A site that has none gets an empty one. */
  async robots(address: Address): Promise<RobotsFile | 'unreachable'> {
    const origin = originOf(address);
    const opened = await this.open(`${origin}/robots.txt` as Address);
    const body = 'reply' in opened ? await this.read(opened.reply, ROBOTS_LIMIT_BYTES) : opened.failure;
    if (!('reason' in body)) return parseRobots(origin, body);
    const hasNone = body.reason === 'redirect-loop' || (body.status !== undefined && body.status < 500);
    return hasNone ? parseRobots(origin, Buffer.alloc(0)) : 'unreachable';
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  #inTime(failure: Failure): Failure {
    return failure.reason === 'stopped' ? { reason: 'timeout' } : failure;
  }
}
