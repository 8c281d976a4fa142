import type { Failure } from '../../../app/reasons.ts';
import { BodyError } from './faults.ts';
import type { Meter } from './meter.ts';

export interface Outgoing {
  method: 'GET' | 'HEAD';
  /** With the query. */
  path: string;
  headers: Record<string, string>;
}

export interface Head {
  status: number;
  headers: Record<string, string>;
  cookies: string[];
}

/** How an exchange steers the connection that carries it. */
export interface Carrier {
  resume(): void;
  abort(stalled: boolean): void;
  /** When the connection last brought anything, if it is shared with other exchanges. */
  heardAt?(): number;
}

/** Unread bytes at which the connection is paused. */
const BUFFER_BYTES = 256 * 1024;
/** An unwanted body up to this size is cheaper to read than a new connection is to open. */
const DRAIN_BYTES = 64 * 1024;
const DRAIN_MS = 500;
/** How many timeouts a silent stream may wait while the server is busy sending others. */
const TURNS_ON_SHARED_CONNECTION = 4;

/** One request and its answer as they travel, whatever the protocol: buffering, back-pressure and the timeout. */
export class Exchange {
  readonly outgoing: Outgoing;
  /** Settles with the headers, or with the reason why none came. */
  readonly answer: Promise<Head | Failure>;
  head: Head | undefined;
  /** Time spent waiting for a connection, which says nothing about the server's load. */
  queuedMs = 0;
  /** How often a connection has dropped it unanswered, in each way. */
  readonly drops = { unsent: 0, stale: 0, 'turned-away': 0, 'needs-http1': 0, 'needs-leniency': 0 };
  /** Nothing more will arrive. */
  over = false;
  /** Called once the connection has done its part, which may be well before the body has been read. */
  onCarried: (() => void) | undefined;

  readonly #meter: Meter;
  readonly #timeoutMs: number;
  readonly #signal: AbortSignal | undefined;
  readonly #createdAt = performance.now();
  readonly #settle: (answer: Head | Failure) => void;
  #carrier: Carrier | undefined;
  #timer: NodeJS.Timeout | undefined;
  #silences = 0;
  #chunks: Buffer[] = [];
  #unread = 0;
  #received = 0;
  #mark = 0;
  #paused = false;
  #failure: Failure | undefined;
  #wake: (() => void) | undefined;
  /** Set once the body is unwanted: how many more bytes to put up with. */
  #drainLeft: number | undefined;
  readonly #stop = (): void => this.abort({ reason: 'stopped' });

  constructor(outgoing: Outgoing, meter: Meter, timeoutMs: number, signal?: AbortSignal) {
    this.outgoing = outgoing;
    this.#meter = meter;
    this.#timeoutMs = timeoutMs;
    this.#signal = signal;
    ({ promise: this.answer, resolve: this.#settle } = Promise.withResolvers<Head | Failure>());
    if (signal?.aborted) this.#stop();
    else signal?.addEventListener('abort', this.#stop);
  }

  /** The request has been handed to a connection. */
  onSent(carrier: Carrier): void {
    this.#carrier = carrier;
    this.queuedMs = performance.now() - this.#createdAt;
    this.#watch(this.#timeoutMs);
  }

  /** The connection went away before answering, and the request waits for another. */
  onReturned(): void {
    this.#carrier = undefined;
    clearTimeout(this.#timer);
  }

  onHead(head: Head): void {
    this.head = head;
    this.#timer?.refresh();
    this.#settle(head);
  }

  /** Returns false to pause the connection until `Carrier.resume`. */
  onData(chunk: Buffer): boolean {
    if (this.over || chunk.length === 0) return true;
    this.#mark = this.#meter.add(chunk.length);
    this.#received += chunk.length;
    if (this.#drainLeft !== undefined) {
      this.#drainLeft -= chunk.length;
      if (this.#drainLeft < 0) this.#stop();
      return true;
    }
    this.#silences = 0;
    this.#timer?.refresh();
    this.#chunks.push(chunk);
    this.#unread += chunk.length;
    this.#wake?.();
    this.#paused = this.#unread >= BUFFER_BYTES || !this.#meter.allows(this.#mark);
    return !this.#paused;
  }

  onEnd(): void {
    this.over = true;
    this.#carrier = undefined;
    clearTimeout(this.#timer);
    // Under a rate limit the reader may have long to wait yet, and must stay stoppable.
    if (this.isCarried) {
      this.#signal?.removeEventListener('abort', this.#stop);
      if (!this.#failure) this.onCarried?.();
    }
    this.#wake?.();
  }

  get isCarried(): boolean {
    return this.over && this.#meter.allows(this.#mark);
  }

  onFailure(failure: Failure): void {
    if (this.over) return;
    const midBody = this.head && (failure.reason === 'connection-lost' || failure.reason === 'bad-response');
    this.#fail(midBody ? { reason: 'cut-short' } : failure);
  }

  /** Gives the exchange up, and its connection if need be. */
  abort(failure: Failure): void {
    const carrier = this.#carrier;
    this.#chunks = [];
    this.#fail(failure);
    carrier?.abort(failure.reason === 'timeout');
  }

  /** The rest of the body is not wanted. */
  discard(): void {
    if (this.#drainLeft !== undefined) return;
    const rest = Number(this.head?.headers['content-length'] ?? 0) - this.#received;
    if (this.over || rest > DRAIN_BYTES) {
      this.#stop();
      return;
    }
    this.#drainLeft = DRAIN_BYTES;
    this.#failure = { reason: 'stopped' };
    this.#chunks = [];
    this.#watch(DRAIN_MS);
    this.#wake?.();
    this.#resume();
  }

  /** The next bytes as they travelled, or null at the whole end. */
  async read(): Promise<Buffer | null> {
    for (;;) {
      const hasData = this.#chunks.length > 0;
      if (hasData && this.#meter.allows(this.#mark)) return this.#take();
      if (!hasData && this.#failure) throw new BodyError(this.#failure);
      if (!hasData && this.over) {
        this.#signal?.removeEventListener('abort', this.#stop);
        return null;
      }
      await new Promise<void>((wake) => {
        this.#wake = wake;
        if (hasData) this.#meter.wakeAt(this.#mark, wake);
      });
      this.#wake = undefined;
    }
  }

  #take(): Buffer {
    // A server that sends a few bytes at a time should not cost a turn for each.
    const chunk = this.#chunks.length > 16 ? Buffer.concat(this.#chunks.splice(0)) : (this.#chunks.shift() as Buffer);
    this.#unread -= chunk.length;
    if (this.#unread === 0) this.#resume();
    return chunk;
  }

  #resume(): void {
    if (!this.#paused || this.over) return;
    this.#paused = false;
    this.#timer?.refresh();
    this.#carrier?.resume();
  }

  #fail(failure: Failure): void {
    this.#failure ??= failure;
    this.#mark = 0;
    this.#settle(failure);
    this.onEnd();
  }

  #watch(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#onSilence(), ms);
  }

  #onSilence(): void {
    const [head, received] = [this.head, this.#received];
    // After a long busy spell timers run before sockets are read, so the sockets get their turn first.
    setImmediate(() => {
      if (this.over || !this.#carrier) return;
      if (this.#drainLeft !== undefined) return this.#stop();
      if (this.#paused || head !== this.head || received !== this.#received) return;
      const othersFlow = performance.now() - (this.#carrier.heardAt?.() ?? -Infinity) < this.#timeoutMs / 2;
      if (othersFlow && ++this.#silences < TURNS_ON_SHARED_CONNECTION) this.#timer?.refresh();
      else this.abort({ reason: 'timeout' });
    });
  }
}
