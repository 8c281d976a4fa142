/// <reference path="./modules.d.ts" />
import Client from 'undici/lib/dispatcher/client.js';
import type { Connection, ConnectionEvents } from './connection.ts';
import type { OpenSocket } from './dialer.ts';
import type { Exchange } from './exchange.ts';
import { FetchError, failureOf } from './faults.ts';
import { MAX_HEADER_BYTES, repairNextHeaders } from './headers.ts';

/** One HTTP/1.1 socket, driven by undici's lowest layer. */
export class Http1Connection implements Connection {
  readonly multiplexes = false;
  proven = false;
  readonly #origin: string;
  readonly #opened: OpenSocket;
  readonly #events: ConnectionEvents;
  readonly #client: Client;

  constructor(origin: string, opened: OpenSocket, events: ConnectionEvents) {
    this.#origin = origin;
    this.#opened = opened;
    this.#events = events;
    const { socket } = opened;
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
  }

  get usable(): boolean {
    return !this.#client.closed && !this.#opened.socket.destroyed;
  }

  send(exchange: Exchange): void {
    const { socket, forwarding } = this.#opened;
    const { method, path, headers, body } = exchange.request;
    const carrier = { pause() {}, resume() {}, abort: () => socket.destroy(new FetchError({ reason: 'stopped' })) };
    let isWritten = false;
    exchange.onSent(carrier);
    // A forwarding proxy is asked for the whole address.
    const request = forwarding
      ? { method, body, path: this.#origin + path, headers: { ...headers, ...forwarding } }
      : exchange.request;
    this.#client.dispatch(request, {
      onRequestStart: (controller) => {
        isWritten = true;
        carrier.pause = () => controller.pause();
        carrier.resume = () => controller.resume();
        repairNextHeaders(socket);
      },
      onResponseStart: (_controller, status, received) => exchange.onResponse(status, received),
      onResponseData: (_controller, chunk) => exchange.onData(chunk),
      onResponseEnd: () => {
        this.proven = true;
        // Only after this call does undici close a connection that the server will not keep.
        queueMicrotask(() => this.usable && this.#events.onFree(this));
        // The parser takes a reset for the end of a body that has no stated length.
        const { 'content-length': length, 'transfer-encoding': chunked } = exchange.response?.headers ?? {};
        exchange.end(socket.errored && !length && !chunked ? { reason: 'cut-short' } : undefined);
      },
      onResponseError: (_controller, error) => {
        socket.destroy();
        const failure = failureOf(error);
        if (exchange.response) exchange.end({ reason: 'cut-short' });
        else if (failure.reason !== 'connection-lost') exchange.end(failure);
        else this.#events.onDropped(exchange, this.proven ? (isWritten ? 'stale' : 'unsent') : 'turned-away', failure);
      },
    });
  }

  close(): void {
    if (this.usable) this.#client.close(() => this.#opened.socket.destroy());
  }
}
