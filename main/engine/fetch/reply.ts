import { type Coding, decoded, joined, type ReadChunk, wrapsGzip } from './decode.ts';
import type { Exchange, ResponseStart } from './exchange.ts';
import { BodyError } from './faults.ts';

const KEEP_PACKED_BYTES = 16 * 1024 * 1024;
const MOST_CODINGS = 3;
const CODINGS = new Map<string, Coding>([
  ['gzip', 'gzip'],
  ['x-gzip', 'gzip'],
  ['br', 'br'],
  ['zstd', 'zstd'],
  ['deflate', 'deflate'],
]);
/** Real codings that are never asked for. Other words, such as "none" or "UTF-8", are mistakes and mean nothing. */
const UNREADABLE = /\b(?:compress|dcb|dcz)\b/i;
const GZIP_NAME = /\.(?:gz|tgz)"?(?:;|$)/i;
const GZIP_TYPE = /^application\/(?:x-)?(?:gzip|gunzip|tgz|compressed-tar|gtar-compressed)\b/i;

/** A response, with its body still to be read or cancelled. */
export interface Reply {
  readonly status: number;
  /** Names are in lower case. Set-Cookie is left out. */
  readonly headers: Record<string, string>;
  readonly setCookie: boolean;
  /** How long the request waited for a connection. */
  readonly queuedMs: number;
  /** Whether `read` undoes a content coding. */
  readonly encoded: boolean;
  /** The next decoded chunk, or null at the whole end. Rejects with a `BodyError` if cut, stalled or corrupt. */
  read(): Promise<Buffer | null>;
  /** After the end: the body as it travelled, if it was compressed and is small enough to have been kept. */
  packed(): { coding: 'gzip' | 'br'; bytes: Buffer } | undefined;
  /** Calls back when the last byte has arrived, unless a rate limit still holds it. */
  whenCarried(then: () => void): void;
  /** Drains a small rest to keep the connection, and otherwise aborts. */
  cancel(): void;
}

export class NetworkReply implements Reply {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly setCookie: boolean;
  readonly queuedMs: number;

  readonly #exchange: Exchange;
  /** In the order in which the server applied them. */
  #codings: Coding[] = [];
  #readDecoded: ReadChunk | undefined;
  #peeked: Buffer | undefined;
  #packed: Buffer[] | undefined = [];
  #packedBytes = 0;
  #ended = false;
  #error: unknown;

  constructor(exchange: Exchange, { status, headers, cookies }: ResponseStart) {
    this.#exchange = exchange;
    this.status = status;
    this.headers = headers;
    this.setCookie = cookies.length > 0;
    this.queuedMs = exchange.sentAt - exchange.createdAt;
    const declared = headers['content-encoding'];
    if (!declared) return;
    this.#codings = declared.split(',').flatMap((name) => CODINGS.get(name.trim().toLowerCase()) ?? []);
    if (UNREADABLE.test(declared) || this.#codings.length > MOST_CODINGS) {
      this.#error = new BodyError({ reason: 'corrupt-body', detail: 'it is packed in a way that was not asked for' });
    }
  }

  get encoded(): boolean {
    return this.#codings.length > 0;
  }

  whenCarried(then: () => void): void {
    if (this.#exchange.isCarried) then();
    else void this.#exchange.finished.promise.then(() => this.#exchange.isCarried && then());
  }

  async read(): Promise<Buffer | null> {
    try {
      if (this.#error) throw this.#error;
      this.#readDecoded ??= this.#codings.reduceRight<ReadChunk>(
        (read, coding) => decoded(coding, read),
        () => this.#readPacked(),
      );
      const chunk = await this.#readDecoded();
      this.#ended = chunk === null;
      return chunk;
    } catch (error) {
      this.#error = error;
      this.#exchange.discard();
      throw error;
    }
  }

  packed(): ReturnType<Reply['packed']> {
    const [coding, another] = this.#codings;
    if (!this.#ended || !this.#packed?.length || another || (coding !== 'gzip' && coding !== 'br')) return undefined;
    return { coding, bytes: joined(this.#packed) };
  }

  cancel(): void {
    if (this.#ended) return;
    this.#error ??= new BodyError({ reason: 'stopped' });
    this.#exchange.discard();
  }

  /** Servers often announce an archive's own gzip as a content coding. */
  mayBeGzipFile(path: string): boolean {
    if (this.#codings.length !== 1 || this.#codings[0] !== 'gzip' || this.status >= 300) return false;
    const { 'content-type': type = '', 'content-disposition': disposition = '' } = this.headers;
    if (GZIP_TYPE.test(type)) return true;
    return !/html/i.test(type) && (GZIP_NAME.test(path.replace(/\?.*/, '')) || GZIP_NAME.test(disposition));
  }

  /** Leaves such a file packed, unless the server really did pack it a second time. */
  async keepGzipFile(): Promise<void> {
    let start: Buffer = Buffer.alloc(0);
    try {
      while (start.length < 1024) {
        const chunk = await this.#exchange.read();
        if (!chunk) break;
        start = Buffer.concat([start, chunk]);
      }
    } catch (error) {
      this.#error = error;
    }
    if (start.length > 0) this.#peeked = start;
    if (this.status === 206 || !wrapsGzip(start)) this.#codings = [];
  }

  async #readPacked(): Promise<Buffer | null> {
    const peeked = this.#peeked;
    this.#peeked = undefined;
    const chunk = peeked ?? (await this.#exchange.read());
    if (chunk && this.encoded) {
      this.#packedBytes += chunk.length;
      if (this.#packedBytes > KEEP_PACKED_BYTES) this.#packed = undefined;
      this.#packed?.push(chunk);
    }
    return chunk;
  }
}
