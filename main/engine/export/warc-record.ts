import { createHash, randomUUID } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import { promisify } from 'node:util';
import { createGzip, gzip } from 'node:zlib';
import { packing } from '../search/packing.ts';
import type { Headers } from '../store/originals.ts';
import type { Output } from './output.ts';

/**
 * The standard headers that describe a response. Any other may echo a credential or a custom header that was sent.
 * Those about the transfer go too, as bodies are kept decoded.
 */
const KEPT_HEADER =
  /^(?:content-(?:type|language|disposition|location|security-policy)|location|refresh|link|date|last-modified|etag|expires|age|cache-control|pragma|vary|server|referrer-policy|strict-transport-security|access-control-allow-origin|cross-origin-\w+-policy|x-(?:content-type-options|frame-options|robots-tag|ua-compatible))$/;
const CREDENTIALS_IN_ADDRESS = /(?<=\/\/)[^/?#\s<>]*@/g;
const RECORD_END = Buffer.from('\r\n\r\n');

const gzipped = promisify(gzip);

export type Fields = Record<string, string>;
/** Large payloads are read twice: for their digests, which come first in a record, and to be written. */
export type Payload = Buffer | (() => AsyncIterable<Buffer>);

/** Where a record lies in its WARC file. */
export interface Extent {
  offset: number;
  length: number;
}

export const digestOf = (bytes: Buffer): string => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
export const newRecordId = (): string => `<urn:uuid:${randomUUID()}>`;

export const fieldLines = (fields: Fields): string =>
  Object.entries(fields)
    .map(([name, value]) => `${name}: ${value.replace(/[\r\n\0]+/g, ' ')}\r\n`)
    .join('');

export function httpHead(status: number, headers: Headers, length: number): Buffer {
  const kept = Object.fromEntries(Object.entries(headers).filter(([name]) => KEPT_HEADER.test(name)));
  // The store has this header as text, and the others as they arrived, a character for each byte.
  if (kept.location) kept.location = kept.location.replace(/[^ -~]+/g, encodeURIComponent);
  const lines = fieldLines({ ...kept, 'content-length': String(length) }).replace(CREDENTIALS_IN_ADDRESS, '');
  return Buffer.from(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\n${lines}\r\n`, 'latin1');
}

/** Writes WARC 1.1 records, each as a gzip member of its own where `compress` is set. */
export class RecordWriter {
  readonly #output: Output;
  readonly #compress: boolean;
  readonly #start: number;

  constructor(output: Output, compress: boolean) {
    this.#output = output;
    this.#compress = compress;
    this.#start = output.position;
  }

  /** Writes a record whose block is `head` and `payload`. `onWritten` is called once its place is known. */
  async write(
    fields: Fields,
    head: Buffer,
    payload: Payload,
    onWritten?: (extent: Extent, fields: Fields) => void,
  ): Promise<void> {
    const chunks = (): AsyncIterable<Buffer> | Buffer[] => (Buffer.isBuffer(payload) ? [payload] : payload());
    const [blockHash, payloadHash] = [createHash('sha256').update(head), createHash('sha256')];
    let length = head.length;
    for await (const chunk of chunks()) {
      blockHash.update(chunk);
      payloadHash.update(chunk);
      length += chunk.length;
    }
    const all: Fields = {
      ...fields,
      ...(fields['WARC-Type'] === 'response' && { 'WARC-Payload-Digest': `sha256:${payloadHash.digest('hex')}` }),
      'WARC-Block-Digest': `sha256:${blockHash.digest('hex')}`,
      'Content-Length': String(length),
    };
    const opening = Buffer.from(`WARC/1.1\r\n${fieldLines(all)}\r\n`);
    const output = this.#output;
    const done = (from: number): void =>
      onWritten?.({ offset: from - this.#start, length: output.position - from }, all);

    if (Buffer.isBuffer(payload)) {
      const whole = Buffer.concat([opening, head, payload, RECORD_END]);
      return output.queue(
        whole.length,
        this.#compress ? gzipped(whole, packing(whole.length)) : whole,
        (bytes: Buffer) => {
          output.append(bytes);
          done(output.position - bytes.length);
        },
      );
    }
    await output.drain();
    const from = output.position;
    async function* parts(): AsyncGenerator<Buffer> {
      yield* [opening, head];
      yield* chunks();
      yield RECORD_END;
    }
    await output.pour(parts(), this.#compress ? createGzip(packing(2 ** 20)) : undefined);
    done(from);
  }
}
