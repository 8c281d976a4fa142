import { constants, createGunzip, gunzipSync } from 'node:zlib';
import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import type { SitemapReason } from '../../../app/reasons.ts';
import { afterNoise, rootOf } from '../detect/markup.ts';
import { asciiView, utf16Of } from '../detect/text.ts';
import {
  type FormatReader,
  isAddressList,
  isSitemapRoot,
  type SitemapEntry,
  SitemapFault,
  textReader,
  xmlReader,
} from './sitemap-formats.ts';

export type { SitemapEntry };

export const MOST_ENTRIES = 50_000;
export const MOST_BYTES = 64 * 2 ** 20;

/** Enough of the start to tell the packing, the charset and the format. */
const OPENING_BYTES = 4096;
/** Deflate can unpack to a thousand times its size, so it is fed little at a time. */
const PACKED_STEP = 8192;

const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

/** The same bytes, with a first chunk of at least `OPENING_BYTES`, up to the size limit. */
async function* measured(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let opening: Buffer[] | undefined = [];
  let total = 0;
  try {
    for await (const whole of body) {
      const chunk = whole.subarray(0, MOST_BYTES - total);
      total += whole.length;
      if (!opening) yield chunk;
      else if (opening.push(chunk) && total >= OPENING_BYTES) {
        const first = Buffer.concat(opening);
        opening = undefined;
        yield first;
      }
      if (total > MOST_BYTES) throw new SitemapFault('sitemap-too-large');
    }
  } catch (error) {
    if (opening?.length) yield Buffer.concat(opening);
    throw error;
  }
  if (opening?.length) yield Buffer.concat(opening);
}

/** Undoes gzip, if that is what the body is. A piped stream would drop what came just before any damage. */
async function* unpacked(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const gunzip = createGunzip({ chunkSize: 65_536 });
  const output: Buffer[] = [];
  let wake = (): void => {};
  gunzip.on('data', (chunk: Buffer) => output.push(chunk));
  gunzip.on('error', () => wake()).on('close', () => wake());

  async function* feed(input?: Buffer): AsyncGenerator<Buffer> {
    if (gunzip.closed) return;
    await new Promise<void>((resolve) => {
      wake = resolve;
      if (input) gunzip.write(input, () => resolve());
      else gunzip.end();
    });
    yield* output.splice(0);
    if (gunzip.errored) throw new SitemapFault('damaged-sitemap', `its gzip data is bad: ${gunzip.errored.message}`);
  }

  let packed: boolean | undefined;
  try {
    for await (const chunk of body) {
      packed ??= isGzip(chunk);
      if (!packed) yield chunk;
      else for (let at = 0; at < chunk.length; at += PACKED_STEP) yield* feed(chunk.subarray(at, at + PACKED_STEP));
    }
    if (packed) yield* feed();
  } finally {
    gunzip.destroy();
  }
}

function charsetOf(opening: Buffer): string {
  const marked = getBOMEncoding(opening) ?? utf16Of(opening);
  if (marked) return marked;
  const label = /^\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)/.exec(opening.toString('latin1', 0, 512))?.[1];
  const declared = normalizeEncoding(label ?? 'utf-8');
  // A declaration that could be read as ASCII is wrong to say UTF-16.
  return !declared || /^utf-16|^replacement/.test(declared) ? 'utf-8' : declared;
}

/** The text from where its content starts. The first piece is long enough to tell the format by. */
async function* textOf(body: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let started = false;
  for await (const chunk of measured(unpacked(measured(body)))) {
    decoder ??= new TextDecoder(charsetOf(chunk));
    const decoded = decoder.decode(chunk, { stream: true });
    const text: string = started ? decoded : afterNoise(decoded);
    started ||= text !== '';
    if (started) yield text;
  }
}

/**
 * Streams the entries of a sitemap in any format, a batch at a time, and returns its fault if it has one.
 * An error of `body` itself is thrown on, since asking again may cure it.
 */
export async function* readSitemap(
  body: AsyncIterable<Buffer>,
): AsyncGenerator<SitemapEntry[], { reason: SitemapReason; detail?: string } | undefined> {
  const batch: SitemapEntry[] = [];
  let entries = 0;
  let reader: FormatReader | undefined;
  let fault: SitemapFault | undefined;

  function take(entry: SitemapEntry): void {
    if (++entries > MOST_ENTRIES) throw new SitemapFault('too-many-entries');
    batch.push(entry);
  }

  function readerFor(opening: string): FormatReader {
    if (opening.startsWith('<')) return xmlReader(take);
    if (isAddressList(opening.slice(0, OPENING_BYTES))) return textReader(take);
    throw new SitemapFault('not-a-sitemap');
  }

  try {
    for await (const text of textOf(body)) {
      reader ??= readerFor(text);
      reader.write(text);
      if (batch.length > 0) yield batch.splice(0);
    }
    if (!reader) throw new SitemapFault('not-a-sitemap', 'it is empty');
    reader.end();
  } catch (error) {
    if (!(error instanceof SitemapFault)) throw error;
    fault = error;
  }
  if (batch.length > 0) yield batch;
  return fault && { reason: fault.reason, detail: fault.message || undefined };
}

/** Whether a document opens with the root of a sitemap or a feed. */
export function looksLikeSitemap(head: Buffer): boolean {
  let opening = head.subarray(0, 2 * OPENING_BYTES);
  try {
    if (isGzip(head)) opening = gunzipSync(head.subarray(0, 2048), { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return false;
  }
  const view = asciiView(opening.subarray(0, 2 * OPENING_BYTES));
  const root = rootOf(view);
  return isSitemapRoot(root) && (root !== 'rdf' || view.includes('purl.org/rss/'));
}
