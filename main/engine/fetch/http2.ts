import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants } from 'node:http2';
import type { Connection, ConnectionEvents, Dropped } from './connection.ts';
import type { Line } from './dialer.ts';
import type { Exchange } from './exchange.ts';
import { MAX_HEADER_BYTES, readHead } from './head.ts';

const { NGHTTP2_CANCEL, NGHTTP2_HTTP_1_1_REQUIRED, NGHTTP2_PROTOCOL_ERROR, NGHTTP2_REFUSED_STREAM } = constants;

/** The default of 64 KB would let a distant server send only that much in each round trip. */
const STREAM_WINDOW = 2 * 1024 * 1024;
const SESSION_WINDOW = 32 * 1024 * 1024;

/**
 * Node ends the readable side of a reset stream just as it ends a whole one. The one difference is the order:
 * only a whole stream gets its end before it is closed.
 */
function watchForWholeEnd(stream: ClientHttp2Stream): () => boolean {
  let whole = false;
  const push = stream.push.bind(stream);
  stream.push = (chunk: Buffer | null) => {
    if (chunk === null && !stream.closed) whole = true;
    return push(chunk);
  };
  return () => whole;
}

/** One HTTP/2 session. It uses node:http2, which unlike undici finishes its streams across a GOAWAY. */
export class Http2Connection implements Connection {
  readonly #session: ClientHttp2Session;
  readonly #line: Line;
  readonly #events: ConnectionEvents;
  /** From a GOAWAY: the last stream that the server took up. */
  #lastStream: number | undefined;
  #goAwayCode = 0;
  #heardAt = 0;
  #misspoke = false;

  constructor(origin: string, line: Line, events: ConnectionEvents) {
    this.#line = line;
    this.#events = events;
    const session = connect(origin, {
      createConnection: () => line.socket,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW, maxHeaderListSize: MAX_HEADER_BYTES },
      maxHeaderListPairs: 2000,
      maxSessionMemory: 512,
    });
    session.once('connect', () => session.destroyed || session.setLocalWindowSize(SESSION_WINDOW));
    session.on('goaway', (code, lastStream) => {
      this.#goAwayCode = code;
      this.#lastStream = lastStream;
    });
    session.on('error', (error: NodeJS.ErrnoException) => {
      this.#misspoke = error.code === 'ERR_HTTP2_ERROR';
    });
    session.once('close', () => events.onClosed(this));
    this.#session = session;
  }

  get usable(): boolean {
    return !this.#session.closed && !this.#session.destroyed && this.#lastStream === undefined;
  }

  send(exchange: Exchange): void {
    const { method, path, headers } = exchange.outgoing;
    const { host, ...fields } = headers;
    let stream: ClientHttp2Stream;
    try {
      stream = this.#session.request({ ':method': method, ':path': path, ':authority': host, ...fields });
    } catch {
      this.#events.onDropped(exchange, 'needs-http1', { reason: 'connection-lost' });
      return;
    }
    const isWhole = watchForWholeEnd(stream);
    exchange.onSent({
      resume: () => stream.resume(),
      heardAt: () => this.#heardAt,
      abort: (stalled) => {
        stream.close(NGHTTP2_CANCEL);
        stream.resume();
        // The whole connection may be dead, so later requests get a new one.
        if (stalled) this.#session.close();
      },
    });
    stream.on('response', (parsed, _flags, raw?: string[]) => {
      this.#heardAt = performance.now();
      exchange.onHead(readHead(Number(parsed[':status']), raw ?? []));
    });
    stream.on('data', (chunk: Buffer) => {
      this.#heardAt = performance.now();
      if (!exchange.onData(chunk)) stream.pause();
    });
    stream.on('end', () => exchange.head && isWhole() && !stream.rstCode && exchange.onEnd());
    // An error is always followed by 'close'.
    stream.on('error', () => {});
    stream.on('close', () => {
      if (exchange.over) return;
      if (exchange.head) exchange.onFailure({ reason: 'cut-short' });
      else this.#events.onDropped(exchange, this.#howDropped(stream), { reason: 'connection-lost' });
    });
  }

  destroy(): void {
    this.#session.destroy();
    this.#line.socket.destroy();
  }

  #howDropped({ id = Infinity, rstCode }: ClientHttp2Stream): Dropped {
    const codes = [rstCode, this.#goAwayCode];
    if (this.#misspoke || codes.includes(NGHTTP2_HTTP_1_1_REQUIRED) || codes.includes(NGHTTP2_PROTOCOL_ERROR)) {
      return 'needs-http1';
    }
    // A server that goes away having taken up nothing would do so for ever.
    const passedOver = this.#lastStream && (id > this.#lastStream || rstCode === NGHTTP2_REFUSED_STREAM);
    return passedOver ? 'unsent' : 'stale';
  }
}
