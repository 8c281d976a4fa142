import { setTimeout as sleep } from 'node:timers/promises';
import { hasRoute, ROUTE_KEY, withoutRoute } from '../../../app/hash-routes.ts';
import type { Settings } from '../../../app/project.ts';
import type { Failure } from '../../../app/reasons.ts';
import { isUnreachable } from '../../../app/reasons.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { BodyError, type RequestOptions } from '../fetch/client.ts';
import { failureOfStatus, isTransient, lacksHttps, retryAfterMs } from '../fetch/status.ts';
import { looksLikeSignIn } from '../signs/account.ts';
import { originOf } from '../store/rows.ts';
import { cautionFor } from './caution.ts';
import type { Host, Hosts, Slot } from './hosts.ts';
import { postedQuery } from './posted-queries.ts';
import { type Finding, REFUSALS, Relief } from './relief.ts';
import { type ResponseSource, readUpTo, type SiteResponse } from './response.ts';
import { Robots, type RobotsAnswer, type RobotsCache } from './robots.ts';
import { ROBOTS_LIMIT_BYTES } from './robots-file.ts';

export interface Download extends Omit<RequestOptions, 'signal'> {
  url: Address;
  /** Taken ahead, for the first try. */
  slot?: Slot;
  /** Validators and ranges, asked for before each try. */
  conditions?(url: Address): Pick<RequestOptions, 'headers' | 'identity'>;
  /** Whether a redirect is followed, rather than handed to the reader. */
  follows?(to: Address): boolean;
  /** `here` is for this address, and not where it leads. */
  ignoresRobots?: 'here' | 'always';
  /** robots.txt takes no slot, since all of them may be waiting for it. */
  isRobots?: boolean;
  /** The user has been told that this very address may change the site, and wants it all the same. */
  mayAct?: boolean;
}

export type Failed = { kind: 'failed'; url: Address; failure: Failure };

/** Takes a response that is no error. A `BodyError` from it is a failure like any other, and may be retried. */
type Reader<Result> = (response: SiteResponse, slot: Slot) => Result | Promise<Result>;

export interface DownloaderParts {
  source: ResponseSource;
  hosts: Hosts;
  robots: RobotsCache;
  /** Read at each use, since the pace may change under way. */
  rules: { settings: Pick<Settings, 'obeyRobots' | 'retries'> };
  signal: AbortSignal;
  /** Without it, nobody waits for a host that refuses. */
  refusals?: {
    /** A page of this origin that an earlier run saved. */
    savedAt(origin: string): Address | undefined;
    isHome(origin: string): boolean;
    onRecovered(urls: Address[]): void;
    onGivenUp(failed: Failed): void;
  };
}

export const MOST_REDIRECTS = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** Refusals that our own pace caused do not count as failures, up to this many. */
const MOST_CROWDINGS = 4;
/** Nor do those of a host that then recovered. */
const MOST_RECOVERIES = 8;
/** The longest that a Retry-After holds a host back. */
const LONGEST_WAIT_MS = 15 * 60_000;
/** Enough of a refusal to tell a bot challenge by. */
const CHALLENGE_BYTES = 16_384;
const HOMES_TO_TRY = 3;
const NO_SLOT: Slot = { release() {}, passOn() {} };

const backOffMs = (failures: number): number => Math.min(250 * 3 ** (failures - 1), 10_000);
const failed = (url: Address, failure: Failure): Failed => ({ kind: 'failed', url, failure });
export const hasFailed = (result: unknown): result is Failed => (result as Failed | undefined)?.kind === 'failed';

/** A browser carries the fragment across a redirect, and a route is one. */
function redirectTarget({ headers, url }: SiteResponse): Address | undefined {
  const to = toAddress(headers.location ?? '', url);
  if (!to || !hasRoute(url)) return to;
  return `${to}${to.includes('?') ? '&' : '?'}${url.slice(url.lastIndexOf(ROUTE_KEY))}` as Address;
}

/** The one way to make a request: a source, wrapped in robots.txt, pace, retries and redirects. */
export class Downloader {
  readonly #parts: DownloaderParts;
  readonly #robots: Robots;
  readonly #reliefs = new Map<Host, Relief<Download>>();

  constructor(parts: DownloaderParts) {
    this.#parts = parts;
    this.#robots = new Robots(parts.robots, (origin, isTyped) => this.#fetchRobots(origin, isTyped));
  }

  async download<Result>(first: Download, read: Reader<Result>): Promise<Result | Failed> {
    let request = first;
    for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
      let next: Address | undefined;
      const result = await this.#withCaution(request, (response, slot) => {
        next = response.location && request.follows?.(response.location) ? response.location : undefined;
        return next ? undefined : read(response, slot);
      });
      if (!next) return result as Result | Failed;
      // Only the address that the user gave is trusted; where it leads is the site's word.
      const headers = originOf(next) === originOf(request.url) ? request.headers : undefined;
      request = {
        ...request,
        url: next,
        headers,
        slot: undefined,
        start: false,
        mayAct: false,
        ignoresRobots: request.ignoresRobots === 'always' ? 'always' : undefined,
      };
    }
    return failed(request.url, { reason: 'redirect-loop' });
  }

  robotsOf(origin: string, isTyped?: boolean): Promise<RobotsAnswer> {
    return this.#robots.of(origin, isTyped);
  }

  /** Why robots.txt keeps us from an address, if it does. */
  async robotsObjection(url: Address, isTyped?: boolean): Promise<Failure | undefined> {
    const origin = originOf(url);
    const host = this.#parts.hosts.at(origin);
    const file =
      this.#parts.rules.settings.obeyRobots && this.#parts.source.client && (await this.#robots.of(origin, isTyped));
    if (file && 'failure' in file) return file.failure;
    host.crawlDelayMs = file ? file.crawlDelayMs : 0;
    return file && !file.allows(withoutRoute(url)) ? { reason: 'robots' } : undefined;
  }

  /** Opens connections ahead of need, as a multiple of the pace. */
  warm(origin: string, share: number): void {
    const { crawlDelayMs, pacer } = this.#parts.hosts.at(origin);
    if (crawlDelayMs === 0) this.#parts.source.client?.warm(origin, pacer.limit * share);
  }

  /** Whether any of the copied sites answers at all. If none does, a fault is hardly a single address's. */
  async anyAnswers(roots: readonly Address[]): Promise<boolean> {
    const homes = [...new Set(roots.map(originOf))].slice(0, HOMES_TO_TRY);
    const failures = await Promise.all(homes.map((origin) => this.#knock(origin)));
    return homes.length === 0 || failures.some((failure) => !failure || !isUnreachable(failure));
  }

  /** Whether an address typed with no scheme means its plain origin, since nothing speaks https there. */
  async meansPlain(secure: string, plain: string): Promise<boolean> {
    const failure = await this.#knock(secure, true);
    return failure !== undefined && lacksHttps(failure) && !(await this.#knock(plain, true));
  }

  async #knock(origin: string, start?: boolean): Promise<Failure | undefined> {
    const reply = await this.#parts.source.get({
      url: `${origin}/robots.txt` as Address,
      start,
      signal: this.#parts.signal,
    });
    return 'failure' in reply ? reply.failure : void reply.cancel();
  }

  /** A file that is not there forbids nothing. */
  async #fetchRobots(origin: string, start: boolean): Promise<Buffer | Failure> {
    const request: Download = {
      url: `${origin}/robots.txt` as Address,
      start,
      isRobots: true,
      ignoresRobots: 'always',
      follows: () => true,
    };
    const result = await this.download(
      request,
      async (response) => (await readUpTo(response, ROBOTS_LIMIT_BYTES)).bytes,
    );
    if (!hasFailed(result)) return result;
    const { reason, status = 0 } = result.failure;
    if (status >= 500 || status === 429) return { reason: 'robots-unreachable', status };
    return status > 0 || reason === 'redirect-loop' ? Buffer.alloc(0) : result.failure;
  }

  async #withCaution<Result>(request: Download, read: Reader<Result>): Promise<Result | Failed> {
    const { url, use, start, mayAct, ignoresRobots } = request;
    const caution = start || mayAct ? undefined : cautionFor(this.#parts.source.client, url, use);
    const objection =
      caution && caution !== 'guest'
        ? { reason: caution }
        : ignoresRobots
          ? undefined
          : await this.robotsObjection(url, start);
    if (objection) {
      request.slot?.release();
      return failed(url, objection);
    }
    if (!caution) return this.#withRetries(request, read);
    // What a guest is refused may be content, but only the user can say that it is safe to ask for.
    const needsSession = failed(url, { reason: 'may-act' });
    const result = await this.#withRetries<Result | Failed>({ ...request, guest: true }, (response, slot) =>
      response.location && looksLikeSignIn(response.location) ? needsSession : read(response, slot),
    );
    return hasFailed(result) && (result.failure.reason === 'sign-in' || result.failure.reason === 'forbidden')
      ? needsSession
      : result;
  }

  async #withRetries<Result>(request: Download, read: Reader<Result>): Promise<Result | Failed> {
    const { hosts, rules, signal, source } = this.#parts;
    const host = hosts.at(originOf(request.url));
    const relief = this.#reliefs.get(host) ?? new Relief<Download>(host);
    this.#reliefs.set(host, relief);
    let [failures, crowdings, recoveries] = [0, 0, 0];
    for (let taken = request.slot; ; taken = undefined) {
      if (host.isResting) taken?.release();
      const slot = request.isRobots ? NO_SLOT : ((host.isResting ? undefined : taken) ?? (await host.awaitSlot()));
      if (relief.lastRefusal) {
        slot.release();
        return failed(request.url, failureOfStatus(relief.lastRefusal, {}));
      }
      const result = await this.#attempt(request, host, slot, read);
      const wasCrowded = host.active > 1;
      const { reason, status = 0 } = hasFailed(result) ? result.failure : {};
      // The slot is kept until the host rests, or the next request would go out into the same trouble.
      const isRefusal = REFUSALS.has(status) && !request.isRobots && !request.guest;
      const finding = isRefusal ? this.#lookInto(relief, request, result as Failed) : undefined;
      slot.release();
      if (!hasFailed(result)) {
        if (!request.isRobots && !request.mayAct) relief.worked(request);
        return result;
      }
      if ((await finding) === 'recovered' && ++recoveries <= MOST_RECOVERIES) continue;
      if (!isTransient(result.failure) || signal.aborted || !source.client || relief.lastRefusal) return result;
      const wasOurPace =
        reason === 'server-busy' && wasCrowded && rules.settings.retries > 0 && ++crowdings <= MOST_CROWDINGS;
      if (status === 429) host.holdFor(backOffMs(failures + crowdings));
      if (!wasOurPace && ++failures > rules.settings.retries) return result;
      // A server that has gone refuses at once, and would be asked for the whole queue before the first retry.
      if (reason === 'connection-refused' || reason === 'network-down') host.holdFor(backOffMs(1), 'unavailable');
      await sleep(backOffMs(wasOurPace ? 1 : failures), undefined, { signal }).catch(() => {});
    }
  }

  async #lookInto(relief: Relief<Download>, request: Download, refusal: Failed): Promise<Finding> {
    const { refusals, signal, hosts, source } = this.#parts;
    const origin = originOf(request.url);
    const { status = 0 } = refusal.failure;
    if (!refusals || !source.client || request.mayAct) return 'own-fault';
    const finding = await relief.refused(request, status, {
      signal,
      // A session that has ended is refused too, and waiting does not bring it back.
      isWorthPatience: refusals.isHome(origin) && !(status === 403 && source.client.holdsCredentials(request.url)),
      workedBefore() {
        const url = refusals.savedAt(origin);
        return url && !cautionFor(source.client, url) ? { url } : undefined;
      },
      works: async (probe) => {
        const result = await this.#attempt({ ...probe, conditions: undefined }, hosts.at(origin), NO_SLOT, () => true);
        return !hasFailed(result) || (result.failure.status !== undefined && !REFUSALS.has(result.failure.status));
      },
      onRecovered: (requests) => refusals.onRecovered(requests.map(({ url }) => url)),
    });
    if (finding === 'still-refusing' && !signal.aborted) refusals.onGivenUp(refusal);
    return finding;
  }

  async #attempt<Result>(request: Download, host: Host, slot: Slot, read: Reader<Result>): Promise<Result | Failed> {
    const { url } = request;
    const response = await this.#send(request, host);
    if ('failure' in response) return failed(url, response.failure);
    try {
      const { status, headers } = response;
      if (REDIRECTS.has(status) && 'location' in headers) {
        response.location = redirectTarget(response);
        if (!response.location) return failed(url, { reason: 'bad-redirect', status });
      }
      if (status < 300 || response.location || (request.conditions && (status === 304 || status === 416))) {
        return await read(response, slot);
      }
      if (status === 429 || status === 503)
        host.holdFor(
          Math.min(retryAfterMs(headers) ?? 0, LONGEST_WAIT_MS),
          status === 503 ? 'unavailable' : 'slow-down',
        );
      const opening =
        status === 404 || status === 410 ? undefined : await readUpTo(response, CHALLENGE_BYTES).catch(() => undefined);
      return failed(url, failureOfStatus(status, headers, opening?.bytes));
    } catch (error) {
      if (error instanceof BodyError) return failed(url, error.failure);
      throw error;
    } finally {
      response.cancel();
    }
  }

  /** Waits for the host's turn, and tells its pacer how the request went. */
  async #send(request: Download, host: Host): Promise<SiteResponse | { failure: Failure }> {
    const { source, signal } = this.#parts;
    const { url, referrer, use, start, guest } = request;
    const { pacer } = host;
    await host.turn(signal);
    if (signal.aborted) return { failure: { reason: 'stopped' } };
    const posted = postedQuery(url);
    const conditions = posted ? { headers: { 'content-type': 'application/json' } } : request.conditions?.(url);
    const headers = { ...request.headers, ...conditions?.headers };
    const ticket = pacer.begin();
    host.asking++;
    const reply = await source.get({
      url: posted?.url ?? withoutRoute(url),
      method: posted && 'POST',
      body: posted && Buffer.from(posted.body),
      referrer: referrer && withoutRoute(referrer),
      identity: conditions?.identity,
      use,
      start,
      guest,
      headers,
      signal,
    });
    host.asking--;
    pacer.multiplexed = source.client?.multiplexes(originOf(url)) ?? true;
    if ('failure' in reply) {
      const { reason } = reply.failure;
      pacer[reason === 'timeout' || reason === 'connection-lost' ? 'strained' : 'ignore'](ticket);
      return reply;
    }
    if (reply.status === 429 || reply.status === 503) pacer.strained(ticket);
    // robots.txt is a static file on sites whose pages are slow, and would set a pace that they cannot meet.
    else if (reply.status >= 400 || request.isRobots) pacer.ignore(ticket);
    else pacer.answered(ticket, reply.queuedMs);
    return Object.assign(reply, { url });
  }
}
