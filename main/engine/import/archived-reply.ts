import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { crc32, createInflateRaw, gunzip } from 'node:zlib';
import { type Coding, decoded, isGzip, type ReadChunk, wrapsGzip } from '../fetch/decode.ts';
import { BodyError } from '../fetch/faults.ts';
import type { Reply } from '../fetch/reply.ts';
import { ArchiveFile } from './archive-file.ts';
import type { Capture, Extent } from './capture.ts';

const CHUNK_BYTES = 2 ** 19;
const CHUNK_LINE = /^(?:\r?\n)?([\da-f]{1,12})(?:[; ][^\n]*)?\r?\n/i;
const CODINGS: Record<string, Coding> = { gzip: 'gzip', 'x-gzip': 'gzip', br: 'br', zstd: 'zstd', deflate: 'deflate' };

const gunzipped = promisify(gunzip);
const damaged = (detail: string): BodyError => new BodyError({ reason: 'archive-damaged', detail });

async function* bytesOf({ file, offset, length, packed }: Extent): AsyncGenerator<Buffer> {
  if (length === 0) return;
  if (packed?.as === 'gzip' || (!packed && length <= CHUNK_BYTES)) {
    const bytes = ArchiveFile.read(file, offset, length);
    if (!packed) return yield bytes;
    const { skip, size } = packed;
    return yield (await gunzipped(bytes, { chunkSize: skip + size + 64 })).subarray(skip, skip + size);
  }
  const stream = createReadStream(file, { start: offset, end: offset + length - 1, highWaterMark: CHUNK_BYTES });
  if (!packed) return yield* stream;
  let checksum = 0;
  for await (const chunk of pipeline(stream, createInflateRaw({ chunkSize: 2 ** 17 }), () => {})) {
    checksum = crc32(chunk, checksum);
    yield chunk;
  }
  if (checksum !== packed.checksum) throw damaged('its checksum is wrong');
}

/** Undoes `Transfer-Encoding: chunked`. */
async function* withoutChunking(wire: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let [rest, due]: [Buffer, number] = [Buffer.alloc(0), 0];
  for await (const next of wire) {
    rest = rest.length > 0 ? Buffer.concat([rest, next]) : next;
    const parts: Buffer[] = [];
    let isOver = false;
    while (rest.length > 0 && !isOver) {
      const line = due === 0 ? CHUNK_LINE.exec(rest.toString('latin1', 0, 256)) : undefined;
      if (line === null && rest.length > 256) throw damaged('its chunks are garbled');
      if (line === null) break;
      if (line) due = Number.parseInt(line[1] as string, 16);
      isOver = due === 0;
      const part = rest.subarray(line?.[0].length ?? 0).subarray(0, due);
      parts.push(part);
      rest = rest.subarray((line?.[0].length ?? 0) + part.length);
      due -= part.length;
    }
    yield Buffer.concat(parts);
    if (isOver) return;
  }
  throw damaged('the archive holds only its beginning');
}

async function peeked(chunks: AsyncGenerator<Buffer>): Promise<[first: Buffer, all: AsyncGenerator<Buffer>]> {
  const first: Buffer = (await chunks.next()).value ?? Buffer.alloc(0);
  async function* all(): AsyncGenerator<Buffer> {
    yield first;
    yield* chunks;
  }
  return [first, all()];
}

/** Some archives keep a header although they store the body with that coding undone, so the bytes decide. */
async function codingOf(declared: string, url: string, first: Buffer): Promise<Coding | undefined> {
  const name = declared.trim().toLowerCase();
  const coding = Object.hasOwn(CODINGS, name) ? CODINGS[name] : undefined;
  if (coding === 'gzip')
    return isGzip(first) && (!/\.t?gz(?:\?|$)/i.test(url) || wrapsGzip(first)) ? coding : undefined;
  if (!coding) return undefined;
  const opening = [first.subarray(0, 4096)];
  const fault = await decoded(coding, async () => opening.shift() ?? null)().then(
    () => undefined,
    (error: BodyError) => error,
  );
  const isMerelyCut = fault?.failure.reason === 'cut-short' && first.length > 4096;
  return !fault || isMerelyCut ? coding : undefined;
}

const asBodyError = (error: unknown): BodyError =>
  error instanceof BodyError && error.failure.reason === 'archive-damaged'
    ? error
    : damaged('its bytes cannot be unpacked');

/** A capture as the site's answer. Rejects with a `BodyError` if its body is damaged. */
export async function replyOf({
  url,
  date,
  status,
  headers: kept,
  body,
  fault,
}: Capture): Promise<Reply & { date: number }> {
  if (fault) throw damaged(fault);
  // Nobody waits for an archive, and its cookies are nobody's.
  const {
    'content-encoding': declared = '',
    'transfer-encoding': transfer = '',
    'content-length': length,
    'retry-after': _,
    'set-cookie': cookie,
    ...headers
  } = kept;
  const size = body?.packed?.size ?? body?.length ?? 0;
  const stored = bytesOf(body ?? { file: '', offset: 0, length: 0 });
  const rethrow = (error: unknown): never => {
    throw asBodyError(error);
  };
  let [first, chunks] = await peeked(stored).catch(rethrow);
  const isChunked = /chunked/i.test(transfer) && CHUNK_LINE.test(first.toString('latin1', 0, 256));
  if (isChunked) [first, chunks] = await peeked(withoutChunking(chunks)).catch(rethrow);
  const coding = await codingOf(declared, url, first);
  if (status < 300 && !transfer && !declared && size < Number(length)) {
    await stored.return(undefined);
    throw damaged('the archive holds only its beginning');
  }
  if (!isChunked && !coding) headers['content-length'] = String(size);

  const readWire: ReadChunk = async () => (await chunks.next()).value ?? null;
  const read = coding ? decoded(coding, readWire) : readWire;
  return {
    status,
    headers,
    date,
    setCookie: cookie !== undefined,
    queuedMs: 0,
    encoded: coding !== undefined,
    read: () => read().catch(rethrow),
    packed: () => undefined,
    whenCarried() {},
    cancel: () => void stored.return(undefined).catch(() => {}),
  };
}
