import { setMaxListeners } from 'node:events';
import type { LinkUse } from '../../../app/link-use.ts';
import type { Settings } from '../../../app/project.ts';
import type { Failure } from '../../../app/reasons.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { mostAtOnce } from '../crawl/pacer.ts';
import { type DialOptions, hostOf } from './dialer.ts';
import { Exchange } from './exchange.ts';
import { AddressGuard } from './guard.ts';
import { Meter } from './meter.ts';
import { type Network, systemNetwork } from './network.ts';
import { Pool, type PoolLimits } from './pool.ts';
import type { SystemProxy } from './proxy.ts';
import { Reply } from './reply.ts';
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

export interface RequestOptions {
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
  method?: 'GET' | 'HEAD';
  signal?: AbortSignal;
}

const IDLE_POOL_MS = 30_000;
/** Beyond this many origins, idle ones are closed at once, to spare file handles. */
const MANY_POOLS = 64;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Makes single requests. Redirects, retries and robots.txt belong to the crawl. */
export class Client {
  readonly #visitor: Visitor;
  readonly #unused: UnusedCredentials;
  readonly #meter = new Meter();
  readonly #limits: PoolLimits = { connections: 1, timeoutMs: 0, http2: true };
  #dialOptions: DialOptions;
  readonly #pools = new Map<string, Pool>();
  /** Pools made under earlier settings, finishing what they began. */
  readonly #retired = new Set<Pool>();
  readonly #sweeper = setInterval(() => this.#sweep(IDLE_POOL_MS), IDLE_POOL_MS / 3).unref();
  readonly #startsDecide: boolean;
  #closed = false;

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
    };
    this.configure(settings);
  }

  /** Body bytes as they travelled. */
  get receivedBytes(): number {
    return this.#meter.received;
  }

  /** One hop. It never throws, and repeats only a request that a dying connection dropped. */
  async request(url: Address, options: RequestOptions = {}): Promise<Reply | { failure: Failure }> {
    const { method = 'GET', signal } = options;
    const origin = originOf(url);
    if (this.#visitor.needsJar) await this.#visitor.openJar();
    if (this.#closed) return { failure: { reason: 'stopped' } };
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
    const exchange = new Exchange({ method, path, headers }, this.#meter, this.#limits.timeoutMs, signal);
    this.#poolFor(origin).send(exchange);
    const head = await exchange.answer;
    if ('reason' in head) return { failure: this.#unused.afterFailure(origin, head) };

    if (head.cookies.length > 0 && !options.guest) (await this.#visitor.openJar()).accept(url, head.cookies);
    const { echoes } = this.#visitor;
    echoes.cleanHeaders(head.headers);
    const reply = new Reply(exchange, head);
    const isChallenge = head.status < 300 && announcedChallenge(head.headers);
    const unused = options.guest ? undefined : this.#unused.afterAnswer(url, head);
    const failure = isChallenge ? failureOfStatus(head.status, head.headers) : unused;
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
    if (!this.#closed) this.#poolFor(origin).warm(connections);
  }

  multiplexes(origin: string): boolean {
    return this.#pools.get(origin)?.protocol === 'http2';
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
    this.#limits.connections = mostAtOnce(settings, false);
    this.#limits.timeoutMs = Math.min(settings.timeout * 1000, LONGEST_TIMER_MS);
    // HTTP/2's wide windows would let a server send megabytes ahead of a rate limit.
    const http2 = settings.maxRate === null;
    if (http2 !== this.#limits.http2) this.#retirePools();
    this.#limits.http2 = http2;
    this.#reroute({ proxy: settings.proxy, trustedHosts: settings.trustedHosts });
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
    this.#closed = true;
    clearInterval(this.#sweeper);
    this.#retirePools();
    for (const pool of this.#retired) pool.close();
    this.#meter.setRate(null);
  }

  #poolFor(origin: string): Pool {
    let pool = this.#pools.get(origin);
    if (pool) return pool;
    if (this.#pools.size >= MANY_POOLS) this.#sweep(1000);
    // robots.txt and warm connections come before the start address itself.
    if (this.#startsDecide && this.#visitor.typedOrigins.has(origin)) {
      this.#dialOptions.guard.noteTyped(hostOf(new URL(origin)));
    }
    pool = new Pool(origin, this.#dialOptions, this.#limits);
    this.#pools.set(origin, pool);
    return pool;
  }

  /** Open connections were made under the old choices, so new requests do not use them. */
  #reroute(change: Partial<DialOptions>): void {
    const route = ({ proxy, proxyCredentials, trustedHosts }: DialOptions): string =>
      JSON.stringify([proxy, proxyCredentials, trustedHosts]);
    const changed = { ...this.#dialOptions, ...change };
    if (route(changed) !== route(this.#dialOptions)) this.#retirePools();
    this.#dialOptions = changed;
  }

  #retirePools(): void {
    for (const pool of this.#pools.values()) this.#retired.add(pool);
    this.#pools.clear();
    this.#sweep(0);
  }

  #sweep(idleMs: number): void {
    const now = performance.now();
    for (const [origin, pool] of this.#pools) {
      if (now - pool.usedAt < idleMs || pool.busy) continue;
      this.#pools.delete(origin);
      pool.close();
    }
    for (const pool of this.#retired) {
      if (pool.busy) continue;
      this.#retired.delete(pool);
      pool.close();
    }
  }
}

export const createClient = (options: ClientOptions): Client => new Client(options);
