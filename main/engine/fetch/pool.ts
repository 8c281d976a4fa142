import type { Failure } from '../../../app/reasons.ts';
import type { Connection, ConnectionEvents, Dropped } from './connection.ts';
import { Dialer, type DialOptions, type Line } from './dialer.ts';
import type { Exchange } from './exchange.ts';
import { failureOf } from './faults.ts';

/** Shared by every pool, and changed in place when the settings change. */
export interface PoolLimits {
  connections: number;
  timeoutMs: number;
  http2: boolean;
}

/** A request that is dropped more often than this has met a fault, not a stale connection. */
const QUIET_RESENDS = { stale: 1, 'turned-away': 1, 'needs-http1': 1, 'needs-leniency': 2, unsent: 200 };
/** How long a server that has turned a connection away is offered no more. */
const CROWDED_MS = 5000;
/** A new connection that goes unanswered this long may be waiting for one of ours to close. */
const UNSERVED_MS = 1000;

/** The connections to one origin. A request takes whichever is ready first, a freed one or a new one. */
export class Pool implements ConnectionEvents {
  /** Known after the first handshake. Until then connections open side by side, as HTTP/1.1 needs them. */
  protocol: 'http1' | 'http2' | undefined;
  usedAt = performance.now();

  readonly #origin: string;
  readonly #dialer: Dialer;
  readonly #limits: PoolLimits;
  readonly #open = new Set<Connection>();
  readonly #dials = new Set<AbortController>();
  readonly #exchanges = new Set<Exchange>();
  #idle: Connection[] = [];
  #shared: Connection | undefined;
  #waiting: Exchange[] = [];
  #http2Failed = false;
  #isSloppy = false;
  /** HTTP/1.1 connections that have carried a whole answer. */
  readonly #proven = new Set<Connection>();
  /** Spare connections are opened only until the server shows that it minds them. */
  #keepsSpares = true;
  #crowdedUntil = 0;
  /** How many connections to close as they come free, so that the server gets to the unserved ones. */
  #owed = 0;
  /** The longest that an answer has taken on a connection that was being served. */
  #slowestMs = 0;

  constructor(origin: string, options: DialOptions, limits: PoolLimits) {
    this.#origin = origin;
    this.#dialer = new Dialer(new URL(origin), options);
    this.#limits = limits;
  }

  get busy(): boolean {
    this.#forgetFinished();
    return this.#exchanges.size > 0;
  }

  send(exchange: Exchange): void {
    this.usedAt = performance.now();
    if (this.#exchanges.size > 128) this.#forgetFinished();
    this.#exchanges.add(exchange);
    this.#waiting.push(exchange);
    this.#assign();
  }

  /** Opens connections ahead of need, until there are `count`. */
  warm(count: number): void {
    const wanted = this.protocol === 'http2' ? 1 : Math.min(count, this.#limits.connections);
    while (this.#keepsSpares && this.#open.size + this.#dials.size < wanted) this.#dial();
  }

  close(): void {
    this.#waiting = [];
    for (const exchange of this.#exchanges) if (!exchange.over) exchange.abort({ reason: 'stopped' });
    for (const dial of this.#dials) dial.abort();
    this.#dials.clear();
    for (const connection of this.#open) connection.destroy();
  }

  onFree(connection: Connection): void {
    this.#proven.add(connection);
    this.#idle.push(connection);
    if (this.#isSloppy || this.#owed > 0 || this.#open.size > this.#limits.connections) {
      this.#owed = Math.max(0, this.#owed - 1);
      this.#closeIdle(-1);
    }
    this.#assign();
  }

  onClosed(connection: Connection): void {
    if (!this.#proven.delete(connection) && this.#idle.includes(connection)) this.#keepsSpares = false;
    this.#open.delete(connection);
    this.#idle = this.#idle.filter((other) => other !== connection);
    this.#assign();
  }

  onDropped(exchange: Exchange, how: Dropped, failure: Failure): void {
    if (exchange.over) return;
    if (++exchange.drops[how] > QUIET_RESENDS[how]) {
      exchange.onFailure(failure);
      return;
    }
    if (how === 'turned-away') this.#makeDo();
    if (how === 'needs-http1') {
      this.#http2Failed = true;
      this.protocol = 'http1';
      this.#shared = undefined;
    }
    this.#isSloppy ||= how === 'needs-leniency';
    // Whatever ended that connection has probably ended its idle neighbours.
    if (how === 'stale' || how === 'needs-leniency') this.#closeIdle();
    exchange.onReturned();
    this.#waiting.push(exchange);
    this.#assign();
  }

  #closeIdle(from = 0): void {
    for (const connection of this.#idle.splice(from)) {
      this.#open.delete(connection);
      this.#proven.delete(connection);
      connection.destroy();
    }
  }

  /** After a new connection has failed: whether there are working ones to make do with for a while. */
  #makeDo(): boolean {
    this.#keepsSpares = false;
    if (this.#proven.size > 0) this.#crowdedUntil = performance.now() + CROWDED_MS;
    return this.#proven.size > 0;
  }

  /** A server with a worker for each connection serves no new one while we hold all its workers. */
  #watch(exchange: Exchange, connection: Connection): void {
    const sentAt = performance.now();
    if (this.#proven.has(connection)) {
      void exchange.answer.then((answer) => {
        if ('status' in answer) this.#slowestMs = Math.max(this.#slowestMs, performance.now() - sentAt);
      });
      return;
    }
    const check = (): void => {
      if (exchange.head || exchange.over) return;
      timer.refresh();
      if (performance.now() - sentAt < this.#slowestMs * 2) return;
      this.#keepsSpares = false;
      if (this.#idle.length > 0) this.#closeIdle();
      else if (this.#owed < this.#proven.size) this.#owed++;
    };
    const timer = setTimeout(check, UNSERVED_MS).unref();
  }

  get #crowded(): boolean {
    return this.#proven.size > 0 && performance.now() < this.#crowdedUntil;
  }

  #forgetFinished(): void {
    for (const exchange of this.#exchanges) if (exchange.over) this.#exchanges.delete(exchange);
  }

  #ready(): Connection | undefined {
    if (this.#shared?.usable) return this.#shared;
    while (this.#idle.at(-1)?.usable === false) this.#idle.pop();
    const connection = this.#idle.at(-1);
    return connection && (this.#proven.has(connection) || !this.#crowded) ? this.#idle.pop() : undefined;
  }

  #assign(): void {
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      const connection = next.over ? undefined : this.#ready();
      if (!connection && !next.over) break;
      this.#waiting.shift();
      connection?.send(next);
      if (connection && connection !== this.#shared) this.#watch(next, connection);
    }
    if (this.#crowded) return;
    // A session that is going away still finishes its streams, and does not count against the limit.
    const room = this.protocol === 'http2' ? 1 : this.#limits.connections - this.#open.size;
    while (this.#dials.size < Math.min(this.#waiting.length, room)) this.#dial();
  }

  #dial(): void {
    const dial = new AbortController();
    const giveUp = (failure: Failure): void => {
      clearTimeout(timer);
      if (!this.#dials.delete(dial)) return;
      dial.abort();
      this.#onDialFailed(failure);
    };
    const timer = setTimeout(giveUp, this.#limits.timeoutMs, { reason: 'timeout' });
    dial.signal.addEventListener('abort', () => clearTimeout(timer));
    this.#dials.add(dial);
    this.#connect(dial).then(
      () => clearTimeout(timer),
      (error) => giveUp(failureOf(error)),
    );
  }

  async #connect(dial: AbortController): Promise<void> {
    const opening = this.#dialer.open(this.#limits.http2 && !this.#http2Failed, dial.signal);
    // The protocol's code loads while the handshake travels.
    const [line, { Http1Connection }] = await Promise.all([opening, import('./http1.ts')]);
    const Protocol = line.http2
      ? (await import('./http2.ts')).Http2Connection
      : this.#isSloppy
        ? (await import('./lenient.ts')).LenientConnection
        : Http1Connection;
    dial.signal.throwIfAborted();
    if (line.socket.destroyed) throw line.socket.errored ?? new Error('closed at once');
    if (line.http2 && (this.#shared?.usable || this.#http2Failed)) line.socket.destroy();
    else this.#adopt(new Protocol(this.#origin, line, this), line);
    this.#dials.delete(dial);
    this.#assign();
  }

  #adopt(connection: Connection, { http2 }: Line): void {
    this.protocol = http2 ? 'http2' : 'http1';
    this.#open.add(connection);
    if (http2) this.#shared = connection;
    // Last in line: the server takes new connections up in the order in which they were opened.
    else this.#idle.unshift(connection);
  }

  /** Fails the requests that counted on this dial. One made ahead of need fails nobody. */
  #onDialFailed(failure: Failure): void {
    if (this.#makeDo()) return;
    this.#waiting = this.#waiting.filter((exchange) => !exchange.over);
    const stranded = this.#waiting.length - this.#dials.size;
    const nothingElse = this.protocol === 'http2' || this.#open.size + this.#dials.size === 0;
    const count = nothingElse ? stranded : Math.min(stranded, 1);
    for (const exchange of this.#waiting.splice(0, count)) exchange.onFailure(failure);
    this.#assign();
  }
}
