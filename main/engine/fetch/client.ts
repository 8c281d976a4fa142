import { setMaxListeners } from 'node:events';
import QuickLRU from 'quick-lru';
import type { LinkUse } from '../../../app/link-use.ts';
import type { Settings } from '../../../app/project.ts';
import type { Failure } from '../../../app/reasons.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { type DialOptions, hostOf } from './dialer.ts';
import { Exchange, type HttpRequest } from './exchange.ts';
import { AddressGuard } from './guard.ts';
import { mostAtOnce } from './limits.ts';
import { Meter } from './meter.ts';
import { type Network, systemNetwork } from './network.ts';
import { Pool } from './pool.ts';
import type { SystemProxy } from './proxy.ts';
import { NetworkReply, type Reply } from './reply.ts';
import type { Secrets } from './secrets.ts';
import { announcedChallenge, failureOfStatus } from './status.ts';
import { UnusedCredentials } from './unused-credentials.ts';
import { originOf, Visitor } from './visitor.ts';

export { BodyError } from './faults.ts';
export { userAgentOf } from './visitor.ts';
export type { Reply };

export interface ClientOptions {
  settings: Settings;
  secrets: Secrets;
  systemProxy?: SystemProxy;
  /** What an earlier run found out. Without it, the start addresses decide. */
  allowPrivate?: boolean;
  onPrivate?(allowed: boolean): void;
  network?: Network;
}

export interface RequestOptions extends Partial<Pick<HttpRequest, 'method' | 'body'>> {
  referrer?: Address;
  use?: LinkUse;
  /** Validators and ranges. */
  headers?: Record<string, string>;
  /** The user typed this very address, so it may be private. */
  start?: boolean;
  /** Sends no cookie and nothing else of the user's, and keeps no cookie from the answer. */
  guest?: boolean;
  /** Asks for the body without a content coding. */
  identity?: boolean;
  signal?: AbortSignal;
}

/** Up to twice this many origins keep their connections, to spare file handles. */
const RECENT_ORIGINS = 64;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Makes single requests. Redirects, retries and robots.txt belong to the crawl. */
export class Client {
  readonly #visitor: Visitor;
  readonly #unused: UnusedCredentials;
  readonly #meter = new Meter();
  readonly #closing = new AbortController();
  #dialOptions: DialOptions;
  readonly #pools = new QuickLRU<string, Pool>({ maxSize: RECENT_ORIGINS, onEviction: (_, pool) => pool.retire() });
  readonly #startsDecide: boolean;

  constructor({ settings, secrets, systemProxy, allowPrivate, onPrivate, network = systemNetwork }: ClientOptions) {
    this.#visitor = new Visitor(settings, secrets);
    this.#unused = new UnusedCredentials(this.#visitor);
    this.#startsDecide = allowPrivate === undefined;
    this.#dialOptions = {
      network,
      systemProxy,
      guard: new AddressGuard(allowPrivate, onPrivate),
      knownHosts: new Set(),
      proxy: settings.proxy,
      proxyCredentials: secrets.proxyCredentials,
      trustedHosts: settings.trustedHosts,
      http2: true,
      limits: { connections: 1, timeoutMs: 0 },
      closing: this.#closing.signal,
    };
    setMaxListeners(0, this.#closing.signal);
    this.configure(settings);
  }

  /** Body bytes as they travelled. */
  get receivedBytes(): number {
    return this.#meter.received;
  }

  /** One hop. It never throws, and repeats only a request that a dying connection dropped. */
  async request(url: Address, options: RequestOptions = {}): Promise<Reply | { failure: Failure }> {
    const { method = 'GET', body, signal } = options;
    const origin = originOf(url);
    if (this.#visitor.needsJar) await this.#visitor.openJar();
    if (this.#closing.signal.aborted) return { failure: { reason: 'stopped' } };
    const objection = this.#unused.beforeAsking(origin);
    if (objection) return { failure: objection };
    if (options.start) {
      this.#dialOptions.guard.noteTyped(hostOf(new URL(origin)));
      this.#visitor.noteStart(origin);
    }
    const { path, headers } = this.#visitor.present(url, origin, options);
    if (options.identity) headers['accept-encoding'] = 'identity';

    // One signal usually serves every request of a run.
    if (signal) setMaxListeners(0, signal);
    const { timeoutMs } = this.#dialOptions.limits;
    const exchange = new Exchange({ method, path, headers, body }, this.#meter, timeoutMs, signal);
    this.#poolFor(origin).send(exchange);
    const response = await exchange.started.promise;
    if ('reason' in response) return { failure: this.#unused.afterFailure(origin, response) };

    if (response.cookies.length > 0 && !options.guest) (await this.#visitor.openJar()).accept(url, response.cookies);
    const { echoes } = this.#visitor;
    echoes.cleanHeaders(response.headers);
    const reply = new NetworkReply(exchange, response);
    const isChallenge = response.status < 300 && announcedChallenge(response.headers);
    const unused = options.guest ? undefined : this.#unused.afterAnswer(url, response);
    const failure = isChallenge ? failureOfStatus(response.status, response.headers) : unused;
    if (failure) {
      reply.cancel();
      return { failure };
    }
    if (reply.mayBeGzipFile(path)) await reply.keepGzipFile();
    else echoes.cleanBody(reply);
    return reply;
  }

  /** Opens connections to an origin ahead of need, until it has that many. */
  warm(origin: string, connections: number): void {
    if (!this.#closing.signal.aborted) this.#poolFor(origin).warm(connections);
  }

  multiplexes(origin: string): boolean {
    return this.#pools.get(origin)?.multiplexes ?? false;
  }

  /** Whether a cookie, a credential or a header of the user's would go to this address. */
  holdsSession(url: Address): boolean {
    return this.#visitor.holdsSession(url);
  }

  /** Whether something that the user gave would go to this address. A guest's cookies do not count. */
  holdsCredentials(url: Address): boolean {
    return this.#visitor.holdsCredentials(url);
  }

  configure(settings: Settings): void {
    this.#visitor.configure(settings);
    this.#meter.setRate(settings.maxRate);
    const { limits } = this.#dialOptions;
    limits.connections = mostAtOnce(settings, false);
    limits.timeoutMs = Math.min(settings.timeout * 1000, LONGEST_TIMER_MS);
    // HTTP/2's wide windows would let a server send megabytes ahead of a rate limit.
    this.#reroute({ proxy: settings.proxy, trustedHosts: settings.trustedHosts, http2: settings.maxRate === null });
  }

  setSecrets(secrets: Secrets): void {
    this.#visitor.setSecrets(secrets);
    this.#reroute({ proxyCredentials: secrets.proxyCredentials });
  }

  /** With the cookies as they are now. */
  secrets(): Secrets {
    return this.#visitor.secrets();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#meter.setRate(null);
  }

  #poolFor(origin: string): Pool {
    let pool = this.#pools.get(origin);
    if (pool) return pool;
    // robots.txt and warm connections come before the start address itself.
    if (this.#startsDecide && this.#visitor.typedOrigins.has(origin)) {
      this.#dialOptions.guard.noteTyped(hostOf(new URL(origin)));
    }
    pool = new Pool(origin, this.#dialOptions);
    this.#pools.set(origin, pool);
    return pool;
  }

  /** Open connections were made under the old choices, so new requests do not use them. */
  #reroute(change: Partial<DialOptions>): void {
    const route = ({ proxy, proxyCredentials, trustedHosts, http2 }: DialOptions): string =>
      JSON.stringify([proxy, proxyCredentials, trustedHosts, http2]);
    const changed = { ...this.#dialOptions, ...change };
    if (route(changed) !== route(this.#dialOptions)) {
      for (const pool of this.#pools.values()) pool.retire();
      this.#pools.clear();
    }
    this.#dialOptions = changed;
  }
}

export const createClient = (options: ClientOptions): Client => new Client(options);
