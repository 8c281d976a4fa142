/// <reference path="./modules.d.ts" />
import Client from 'undici/lib/dispatcher/client.js';
import type { Connection, ConnectionEvents } from './connection.ts';
import type { Line } from './dialer.ts';
import type { Exchange, Outgoing } from './exchange.ts';
import { FetchError, failureOf, isMalformed } from './faults.ts';
import { MAX_HEADER_BYTES, readHead } from './head.ts';

/** A forwarding proxy is asked for the whole address. */
export const addressed = ({ outgoing }: Exchange, origin: string, { forwarding }: Line): Outgoing =>
  forwarding
    ? { method: outgoing.method, path: origin + outgoing.path, headers: { ...outgoing.headers, ...forwarding } }
    : outgoing;

/** The parser takes a reset for the end of a body that has no stated length. */
export function endOrCut(exchange: Exchange, { socket }: Line): void {
  const { 'content-length': length, 'transfer-encoding': chunked } = exchange.head?.headers ?? {};
  if (socket.errored && !length && !chunked) exchange.onFailure({ reason: 'cut-short' });
  else exchange.onEnd();
}

/** One HTTP/1.1 socket, driven by undici's lowest layer: no streams, no pool, no timers of its own. */
export class Http1Connection implements Connection {
  readonly #origin: string;
  readonly #line: Line;
  readonly #events: ConnectionEvents;
  readonly #client: Client;
  #used = false;

  constructor(origin: string, line: Line, events: ConnectionEvents) {
    this.#origin = origin;
    this.#line = line;
    this.#events = events;
    const { socket } = line;
    this.#client = new Client(origin, {
      maxHeaderSize: MAX_HEADER_BYTES,
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: 30_000,
      keepAliveTimeoutThreshold: 500,
      connect: (_options, connected) =>
        queueMicrotask(() =>
          socket.destroyed ? connected(new FetchError({ reason: 'connection-lost' }), null) : connected(null, socket),
        ),
    });
    socket.once('close', () => events.onClosed(this));
  }

  get usable(): boolean {
    return !this.#line.socket.destroyed;
  }

  send(exchange: Exchange): void {
    const { socket } = this.#line;
    const reused = this.#used;
    let written = false;
    const carrier = { resume: () => {}, abort: () => this.destroy() };
    this.#used = true;
    exchange.onSent(carrier);

    this.#client.dispatch(addressed(exchange, this.#origin, this.#line), {
      onRequestStart: (controller) => {
        written = true;
        carrier.resume = () => controller.resume();
      },
      onResponseStart: ({ rawHeaders }, status) => {
        const fields = (rawHeaders as Buffer[]).map((field) => field.toString('latin1'));
        if (status >= 200) exchange.onHead(readHead(status, fields));
      },
      onResponseData: (controller, chunk) => exchange.onData(chunk) || controller.pause(),
      onResponseEnd: () => {
        // Only after this call does undici close a connection that the server will not keep.
        queueMicrotask(() => this.usable && this.#events.onFree(this));
        endOrCut(exchange, this.#line);
      },
      onResponseError: (_controller, error) => {
        socket.destroy();
        const failure = failureOf(error);
        if (!exchange.head && isMalformed(error)) this.#events.onDropped(exchange, 'needs-leniency', failure);
        else if (exchange.head || failure.reason !== 'connection-lost') exchange.onFailure(failure);
        else if (!reused) this.#events.onDropped(exchange, 'turned-away', failure);
        else this.#events.onDropped(exchange, written ? 'stale' : 'unsent', failure);
      },
    });
  }

  destroy(): void {
    // With an error, or undici would take the close for the end of a body that has no stated length.
    this.#line.socket.destroy(new FetchError({ reason: 'stopped' }));
  }
}
