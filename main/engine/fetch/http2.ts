import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants } from 'node:http2';
import type { Connection, ConnectionEvents, Drop } from './connection.ts';
import type { OpenSocket } from './dialer.ts';
import type { Exchange } from './exchange.ts';
import { MAX_HEADER_BYTES } from './headers.ts';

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

/**
 * One HTTP/2 session. undici 8.14 takes a reset stream without a length for a whole one, and through it a copy of
 * 1,200 small pages was 6% slower.
 */
export class Http2Connection implements Connection {
  readonly multiplexes = true;
  readonly #session: ClientHttp2Session;
  readonly #events: ConnectionEvents;
  /** From a GOAWAY: the last stream that the server took up. */
  #lastStream: number | undefined;
  #goAwayCode = 0;
  #heardAt = 0;
  #misspoke = false;

  constructor(origin: string, { socket }: OpenSocket, events: ConnectionEvents) {
    this.#events = events;
    const session = connect(origin, {
      createConnection: () => socket,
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
    session.once('close', () => socket.destroy());
    this.#session = session;
  }

  get usable(): boolean {
    return !this.#session.closed && !this.#session.destroyed && this.#lastStream === undefined;
  }

  send(exchange: Exchange): void {
    const { method, path, headers, body } = exchange.request;
    const { host, ...fields } = headers;
    if (body) fields['content-length'] = String(Buffer.byteLength(body));
    let stream: ClientHttp2Stream;
    try {
      stream = this.#session.request({ ':method': method, ':path': path, ':authority': host, ...fields });
    } catch {
      this.#events.onDropped(exchange, 'needs-http1', { reason: 'connection-lost' });
      return;
    }
    if (method === 'POST') stream.end(body);
    const isWhole = watchForWholeEnd(stream);
    exchange.onSent({
      pause: () => stream.pause(),
      resume: () => stream.resume(),
      heardAt: () => this.#heardAt,
      abort: (stalled) => {
        stream.close(NGHTTP2_CANCEL);
        stream.resume();
        // The whole connection may be dead, so later requests get a new one.
        if (stalled) this.#session.close();
      },
    });
    stream.on('response', (received) => {
      this.#heardAt = performance.now();
      exchange.onResponse(Number(received[':status']), received);
    });
    stream.on('data', (chunk: Buffer) => {
      this.#heardAt = performance.now();
      exchange.onData(chunk);
    });
    stream.on('end', () => exchange.response && isWhole() && !stream.rstCode && exchange.end());
    // An error is always followed by 'close'.
    stream.on('error', () => {});
    stream.on('close', () => {
      if (exchange.over) return;
      if (exchange.response) exchange.end({ reason: 'cut-short' });
      else this.#events.onDropped(exchange, this.#dropOf(stream), { reason: 'connection-lost' });
    });
  }

  close(): void {
    this.#session.close();
  }

  #dropOf({ id = Infinity, rstCode }: ClientHttp2Stream): Drop {
    const codes = [rstCode, this.#goAwayCode];
    if (this.#misspoke || codes.includes(NGHTTP2_HTTP_1_1_REQUIRED) || codes.includes(NGHTTP2_PROTOCOL_ERROR)) {
      return 'needs-http1';
    }
    // A server that goes away having taken up nothing would do so for ever.
    const passedOver = this.#lastStream && (id > this.#lastStream || rstCode === NGHTTP2_REFUSED_STREAM);
    return passedOver ? 'unsent' : 'stale';
  }
}
