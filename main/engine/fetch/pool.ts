import type { Failure } from '../../../app/reasons.ts';
import type { Connection, ConnectionEvents, Drop } from './connection.ts';
import { Dialer, type DialOptions } from './dialer.ts';
import type { Exchange } from './exchange.ts';
import { failureOf } from './faults.ts';

/** A request that is dropped more often than this has met a fault, not a stale connection. */
const RESENDS: Record<Drop, number> = { stale: 1, 'turned-away': 1, 'needs-http1': 1, unsent: 200 };
/** How long a server that has turned a connection away is offered no more. */
const CROWDED_MS = 5000;
/** A new connection that goes unanswered this long may be waiting for one of ours to close. */
const UNSERVED_MS = 1000;
const IDLE_MS = 30_000;

/**
 * The connections to one origin. A request takes whichever is ready first, a freed one or a new one.
 * undici's Pool binds it to a connection at once, and so lost requests in the tests of servers that take only two
 * connections or serve one at a time.
 */
export class Pool implements ConnectionEvents {
  /** Known after the first handshake. Until then connections open side by side, as HTTP/1.1 needs them. */
  multiplexes = false;

  readonly #origin: string;
  readonly #options: DialOptions;
  readonly #dialer: Dialer;
  readonly #open = new Set<Connection>();
  /** Those that are not over, with the ways in which each has been dropped. */
  readonly #exchanges = new Map<Exchange, Drop[]>();
  readonly #idleTimer = setTimeout(() => this.#exchanges.size > 0 || this.#closeIdle(), IDLE_MS).unref();
  #idle: Connection[] = [];
  #waiting: Exchange[] = [];
  #dials = 0;
  #offersHttp2: boolean;
  /** Spare connections are opened only until the server shows that it minds them. */
  #keepsSpares = true;
  #crowdedUntil = 0;
  /** The longest that an answer has taken on a connection that was being served. */
  #slowestMs = 0;
  #isRetired = false;

  constructor(origin: string, options: DialOptions) {
    this.#origin = origin;
    this.#options = options;
    this.#offersHttp2 = options.http2;
    this.#dialer = new Dialer(new URL(origin), options);
    options.closing.addEventListener('abort', this.#close);
  }

  send(exchange: Exchange): void {
    this.#exchanges.set(exchange, []);
    void exchange.finished.promise.then(() => {
      this.#exchanges.delete(exchange);
      this.#idleTimer.refresh();
      if (this.#isRetired) this.retire();
    });
    this.#waiting.push(exchange);
    this.#assign();
  }

  /** Opens connections ahead of need, until there are `count`. */
  warm(count: number): void {
    const wanted = this.multiplexes ? 1 : Math.min(count, this.#options.limits.connections);
    while (this.#keepsSpares && this.#open.size + this.#dials < wanted) void this.#dial();
  }

  /** Closes once the requests under way are over. */
  retire(): void {
    this.#isRetired = true;
    if (this.#exchanges.size === 0) this.#close();
  }

  readonly #close = (): void => {
    this.#options.closing.removeEventListener('abort', this.#close);
    for (const exchange of this.#exchanges.keys()) if (!exchange.over) exchange.stop();
    clearTimeout(this.#idleTimer);
    this.#dialer.close();
  };

  onFree(connection: Connection): void {
    if (this.#open.size > this.#options.limits.connections && this.#open.delete(connection)) connection.close();
    else this.#idle.push(connection);
    this.#assign();
  }

  #onClosed(connection: Connection): void {
    if (!connection.proven && this.#idle.includes(connection)) this.#keepsSpares = false;
    this.#open.delete(connection);
    this.#idle = this.#idle.filter((other) => other !== connection);
    this.#assign();
  }

  onDropped(exchange: Exchange, drop: Drop, failure: Failure): void {
    if (exchange.over) return;
    const drops = this.#exchanges.get(exchange) ?? [];
    drops.push(drop);
    const mayHaveActed = exchange.request.method === 'POST' && (drop === 'stale' || drop === 'turned-away');
    if (mayHaveActed || drops.filter((other) => other === drop).length > RESENDS[drop]) return exchange.end(failure);
    if (drop === 'turned-away') this.#makeDo();
    if (drop === 'needs-http1') this.#offersHttp2 = false;
    // Whatever ended that connection has probably ended its idle neighbours.
    if (this.multiplexes ? drop === 'needs-http1' : drop === 'stale') this.#closeIdle();
    this.multiplexes &&= this.#offersHttp2;
    exchange.onSent();
    this.#waiting.push(exchange);
    this.#assign();
  }

  #closeIdle(): void {
    for (const connection of this.#idle.splice(0)) connection.close();
  }

  #findProven(): Connection | undefined {
    return this.#open.values().find(({ proven, usable }) => proven && usable);
  }

  /** After a new connection has failed: whether there are working ones to make do with for a while. */
  #makeDo(): boolean {
    this.#keepsSpares = false;
    this.#crowdedUntil = this.#findProven() ? performance.now() + CROWDED_MS : 0;
    return this.#crowdedUntil > 0;
  }

  /** A server with a worker for each connection serves no new one while we hold all its workers. */
  #watch(exchange: Exchange, { proven }: Connection): void {
    const waitedMs = (): number => performance.now() - exchange.sentAt;
    const check = (): void => {
      if (waitedMs() < this.#slowestMs * 2) return;
      this.#keepsSpares = false;
      if (this.#idle.length > 0) this.#closeIdle();
      else this.#findProven()?.close();
    };
    const timer = proven ? undefined : setInterval(check, UNSERVED_MS).unref();
    void exchange.started.promise.then(() => {
      clearInterval(timer);
      if (proven && exchange.response) this.#slowestMs = Math.max(this.#slowestMs, waitedMs());
    });
  }

  #assign(): void {
    const isCrowded = performance.now() < this.#crowdedUntil && this.#findProven();
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      while (this.#idle.at(-1)?.usable === false) this.#idle.pop();
      const connection = this.#idle.at(-1);
      if (!next.over && (!connection || (isCrowded && !connection.proven))) break;
      this.#waiting.shift();
      if (next.over || !connection) continue;
      // An HTTP/2 connection always has room, so it stays among the idle.
      if (!connection.multiplexes) this.#watch(next, this.#idle.pop() as Connection);
      connection.send(next);
    }
    const room = isCrowded ? 0 : this.multiplexes ? 1 : this.#options.limits.connections - this.#open.size;
    while (this.#dials < Math.min(this.#waiting.length, room)) void this.#dial();
  }

  async #dial(): Promise<void> {
    this.#dials++;
    try {
      // undici loads while the handshake travels.
      const [opened, { Http1Connection }] = await Promise.all([
        this.#dialer.open(this.#offersHttp2),
        import('./http1.ts'),
      ]);
      const Protocol = opened.http2 ? (await import('./http2.ts')).Http2Connection : Http1Connection;
      if (opened.socket.destroyed) throw opened.socket.errored ?? new Error('closed at once');
      const isSurplus = !this.#offersHttp2 || this.#idle.some(({ multiplexes, usable }) => multiplexes && usable);
      if (opened.http2 && isSurplus) opened.socket.destroy();
      else {
        const connection = new Protocol(this.#origin, opened, this);
        opened.socket.once('close', () => this.#onClosed(connection));
        this.multiplexes = opened.http2;
        this.#open.add(connection);
        // Last in line: the server takes new connections up in the order in which they were opened.
        this.#idle.unshift(connection);
      }
      this.#dials--;
    } catch (error) {
      this.#dials--;
      if (!this.#makeDo()) this.#failStranded(failureOf(error));
    }
    this.#assign();
  }

  /** Fails the requests that counted on a dial. One made ahead of need fails nobody. */
  #failStranded(failure: Failure): void {
    this.#waiting = this.#waiting.filter((exchange) => !exchange.over);
    const stranded = this.#waiting.length - this.#dials;
    const count = this.multiplexes || this.#open.size + this.#dials === 0 ? stranded : Math.min(stranded, 1);
    for (const exchange of this.#waiting.splice(0, count)) exchange.end(failure);
  }
}
