import type { IncomingHttpHeaders } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Failure } from '../../../app/reasons.ts';
import { BodyError } from './faults.ts';
import { flattenHeaders } from './headers.ts';
import type { Meter } from './meter.ts';

export interface HttpRequest {
  method: 'GET' | 'HEAD' | 'POST';
  /** With the query. */
  path: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

export interface ResponseStart {
  status: number;
  headers: Record<string, string>;
  cookies: string[];
}

/** How an exchange steers the connection that carries it. */
interface Carrier {
  pause(): void;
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
const RATE_TICK_MS = 20;
/** How many timeouts a silent stream may wait while the server is busy sending others. */
const TURNS_AMONG_STREAMS = 4;

/** One request, and its response's bytes between the connection and their reader, whatever the protocol. */
export class Exchange {
  readonly request: HttpRequest;
  /** Settles with the headers, or with the reason why none came. */
  readonly started = Promise.withResolvers<ResponseStart | Failure>();
  /** Settles once nothing more will arrive, which may be well before the body has been read. */
  readonly finished = Promise.withResolvers<void>();
  readonly createdAt = performance.now();
  sentAt = 0;
  response: ResponseStart | undefined;
  over = false;

  readonly #meter: Meter;
  readonly #signal: AbortSignal | undefined;
  readonly #timeoutMs: number;
  #carrier: Carrier | undefined;
  #timer: NodeJS.Timeout | undefined;
  /** When the server's present silence began. */
  #heardAt = 0;
  #paused = false;
  #chunks: Buffer[] = [];
  #unread = 0;
  #received = 0;
  /** The meter's total after this body's latest bytes. */
  #mark = 0;
  #failure: Failure | undefined;
  #wake: (() => void) | undefined;
  /** Set once the body is unwanted: the size up to which it is put up with. */
  #drainTo: number | undefined;
  readonly stop = (): void => this.abort({ reason: 'stopped' });

  constructor(request: HttpRequest, meter: Meter, timeoutMs: number, signal?: AbortSignal) {
    this.request = request;
    this.#meter = meter;
    this.#timeoutMs = timeoutMs;
    this.#signal = signal;
    if (signal?.aborted) this.stop();
    else signal?.addEventListener('abort', this.stop);
  }

  /** Whether the whole body has arrived, and no rate limit holds it back. */
  get isCarried(): boolean {
    return this.over && !this.#failure && this.#meter.allows(this.#mark);
  }

  /** The request is on a connection, or with no carrier, waits for another. */
  onSent(carrier?: Carrier): void {
    this.#carrier = carrier;
    this.sentAt = this.#heardAt = performance.now();
    // After a long busy spell timers run before sockets are read, so the sockets get their turn first.
    this.#timer ??= setInterval(setImmediate, Math.min(this.#timeoutMs / 8, 1000), () => this.#checkSilence());
  }

  onResponse(status: number, received: IncomingHttpHeaders): void {
    const cookies = received['set-cookie'] ?? [];
    this.response = {
      status,
      headers: flattenHeaders(received),
      cookies: Array.isArray(cookies) ? cookies : [cookies],
    };
    this.#heardAt = performance.now();
    this.started.resolve(this.response);
  }

  onData(chunk: Buffer): void {
    if (this.over || chunk.length === 0) return;
    this.#mark = this.#meter.add(chunk.length);
    this.#received += chunk.length;
    if (this.#drainTo !== undefined) return this.#received > this.#drainTo ? this.stop() : undefined;
    this.#heardAt = performance.now();
    this.#chunks.push(chunk);
    this.#unread += chunk.length;
    this.#wake?.();
    this.#paused = this.#unread >= BUFFER_BYTES || !this.#meter.allows(this.#mark);
    if (this.#paused) this.#carrier?.pause();
  }

  end(failure?: Failure): void {
    if (failure) {
      this.#failure ??= failure;
      this.#mark = 0;
      this.started.resolve(failure);
    }
    this.over = true;
    this.#carrier = undefined;
    clearInterval(this.#timer);
    // Under a rate limit the reader may have long to wait yet, and must stay stoppable.
    if (this.#meter.allows(this.#mark)) this.#signal?.removeEventListener('abort', this.stop);
    this.finished.resolve();
    this.#wake?.();
  }

  /** Gives the exchange up, and its connection if need be. */
  abort(failure: Failure): void {
    const carrier = this.#carrier;
    this.#chunks = [];
    this.end(failure);
    carrier?.abort(failure.reason === 'timeout');
  }

  /** The rest of the body is not wanted. */
  discard(): void {
    if (this.#drainTo !== undefined) return;
    this.#drainTo = this.#received + DRAIN_BYTES;
    if (this.over || Number(this.response?.headers['content-length']) > this.#drainTo) return this.stop();
    this.#failure = { reason: 'stopped' };
    this.#chunks = [];
    setTimeout(this.stop, DRAIN_MS).unref();
    this.#wake?.();
    this.#resume();
  }

  /** The next bytes as they travelled, or null at the whole end. */
  async read(): Promise<Buffer | null> {
    while (this.#chunks.length === 0 ? !this.#failure && !this.over : !this.#meter.allows(this.#mark)) {
      if (this.#chunks.length > 0) await sleep(RATE_TICK_MS);
      else await new Promise<void>((wake) => (this.#wake = wake));
    }
    // A server that sends a few bytes at a time should not cost a turn for each.
    const chunk = this.#chunks.length > 16 ? Buffer.concat(this.#chunks.splice(0)) : this.#chunks.shift();
    if (!chunk) {
      this.#signal?.removeEventListener('abort', this.stop);
      if (this.#failure) throw new BodyError(this.#failure);
      return null;
    }
    this.#unread -= chunk.length;
    if (this.#unread === 0) this.#resume();
    return chunk;
  }

  #resume(): void {
    if (!this.#paused) return;
    this.#paused = false;
    this.#heardAt = performance.now();
    this.#carrier?.resume();
  }

  #checkSilence(): void {
    if (!this.#carrier || this.#paused) return;
    const lastSign = Math.max(this.#heardAt, this.#carrier.heardAt?.() ?? 0);
    const due = Math.min(lastSign + this.#timeoutMs, this.#heardAt + this.#timeoutMs * TURNS_AMONG_STREAMS);
    if (performance.now() >= due) this.abort({ reason: 'timeout' });
  }
}
