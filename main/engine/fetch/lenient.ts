import { request } from 'node:http';
import { Duplex } from 'node:stream';
import type { Connection, ConnectionEvents } from './connection.ts';
import type { Line } from './dialer.ts';
import type { Exchange } from './exchange.ts';
import { FetchError, failureOf } from './faults.ts';
import { MAX_HEADER_BYTES, readHead } from './head.ts';
import { addressed, endOrCut } from './http1.ts';

const END_OF_HEAD = /\n\r?\n/;
/** A line, with its continuations, that is not `name: value`. */
const BAD_FIELD = /\n(?![\w!#$%&'*+.^`|~-]+:|[ \t]|\r?$)[^\n]*(?:\n[ \t][^\n]*)*/g;

/** Browsers pass over a header line that they cannot read, where even Node's lenient parser gives up. */
async function* withoutBadFields(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: string | undefined = '';
  for await (const chunk of chunks) {
    if (held === undefined) yield chunk;
    else held += chunk.toString('latin1');
    while (held !== undefined) {
      const end: RegExpExecArray | null = END_OF_HEAD.exec(held);
      if (!end && held.length <= MAX_HEADER_BYTES) break;
      const length: number = end ? end.index + end[0].length : held.length;
      const isInterim: boolean = end !== null && /^\S+ 1\d\d\b/.test(held);
      const head = end ? held.slice(0, end.index).replace(BAD_FIELD, '') + end[0] : held;
      yield Buffer.from(isInterim ? head : head + held.slice(length), 'latin1');
      held = isInterim ? held.slice(length) : undefined;
    }
  }
  if (held) yield Buffer.from(held, 'latin1');
}

/**
 * For servers whose HTTP/1 only a forgiving parser reads. It carries one request, since after a malformed answer
 * nothing says where the next one starts.
 */
export class LenientConnection implements Connection {
  readonly #origin: string;
  readonly #line: Line;

  constructor(origin: string, line: Line, events: ConnectionEvents) {
    this.#origin = origin;
    this.#line = line;
    line.socket.once('close', () => events.onClosed(this));
  }

  get usable(): boolean {
    return !this.#line.socket.destroyed;
  }

  send(exchange: Exchange): void {
    const { socket } = this.#line;
    const { method, path, headers } = addressed(exchange, this.#origin, this.#line);
    const carrier = { resume: () => {}, abort: () => this.destroy() };
    const fail = (error: unknown): void => exchange.onFailure(failureOf(error));
    exchange.onSent(carrier);
    const options = {
      method,
      path,
      headers: { host: new URL(this.#origin).host, ...headers },
      createConnection: () => Duplex.from({ writable: socket, readable: withoutBadFields(socket) } as object as Duplex),
      insecureHTTPParser: true,
      maxHeaderSize: MAX_HEADER_BYTES,
    };
    const sent = request(options, (response) => {
      carrier.resume = () => void response.resume();
      exchange.onHead(readHead(response.statusCode ?? 0, response.rawHeaders));
      response.on('data', (chunk: Buffer) => exchange.onData(chunk) || response.pause());
      response.on('error', fail).on('end', () => {
        if (!exchange.over) endOrCut(exchange, this.#line);
        socket.destroy();
      });
    });
    sent.on('error', fail).end();
  }

  destroy(): void {
    this.#line.socket.destroy(new FetchError({ reason: 'stopped' }));
  }
}
