import { Readable } from 'node:stream';
import zlib from 'node:zlib';
import { BodyError, codeOf } from './faults.ts';

export type Coding = 'gzip' | 'br' | 'zstd' | 'deflate';
/** Gives the next chunk, or null at the whole end. */
export type ReadChunk = () => Promise<Buffer | null>;

/** A body that arrives within these bounds is unpacked in one call, several times cheaper than a stream. */
const ONE_CALL = { packedBytes: 512 * 1024, unpackedBytes: 2 * 1024 * 1024, ms: 1000 };
const STREAM_CHUNK_BYTES = 128 * 1024;

const FORMATS = {
  gzip: { whole: zlib.gunzipSync, stream: zlib.createGunzip },
  br: { whole: zlib.brotliDecompressSync, stream: zlib.createBrotliDecompress },
  zstd: { whole: zlib.zstdDecompressSync, stream: zlib.createZstdDecompress },
  deflate: { whole: zlib.inflateSync, stream: zlib.createInflate },
  raw: { whole: zlib.inflateRawSync, stream: zlib.createInflateRaw },
};

export const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;
export const joined = (chunks: Buffer[]): Buffer =>
  chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);

/** "deflate" should have a zlib header, but many servers send it bare. */
function formatOf(coding: Coding, start: Buffer): keyof typeof FORMATS {
  if (coding !== 'deflate') return coding;
  const header = start.length < 2 ? 0 : start.readUInt16BE(0);
  return (header & 0x8f00) === 0x0800 && header % 31 === 0 ? 'deflate' : 'raw';
}

function asBodyError(error: unknown, coding: Coding): BodyError {
  if (error instanceof BodyError) return error;
  if (codeOf(error) === 'Z_BUF_ERROR') return new BodyError({ reason: 'cut-short' });
  return new BodyError({ reason: 'corrupt-body', detail: `it is not valid ${coding}` });
}

/** Undefined if the result would be too large to hold at once. */
function unpackWhole(coding: Coding, packed: Buffer): Buffer | undefined {
  // gzip ends with its unpacked size, so the output can be allocated once. It is only a hint.
  const size = coding === 'gzip' && packed.length > 4 ? packed.readUInt32LE(packed.length - 4) : packed.length * 4;
  if (size > ONE_CALL.unpackedBytes) return undefined;
  const options = { chunkSize: Math.max(size + 1, 1024), maxOutputLength: ONE_CALL.unpackedBytes };
  try {
    return FORMATS[formatOf(coding, packed)].whole(packed, options);
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return undefined;
    throw error;
  }
}

/** Unpacks no faster than it is read, so a compression bomb costs no memory. */
async function* unpackStream(coding: Coding, start: Buffer, rest: ReadChunk): AsyncGenerator<Buffer> {
  async function* packed(): AsyncGenerator<Buffer> {
    for (let chunk: Buffer | null = start; chunk; chunk = await rest()) yield chunk;
  }
  const unpacker = FORMATS[formatOf(coding, start)].stream({ chunkSize: STREAM_CHUNK_BYTES });
  const input = Readable.from(packed(), { objectMode: false }).on('error', (error) => unpacker.destroy(error));
  try {
    yield* input.pipe(unpacker);
    // The packed data may end before the body does, and only the body's end says that it is whole.
    input.unpipe(unpacker);
    for await (const _padding of input);
  } finally {
    input.destroy();
  }
}

async function* unpack(coding: Coding, read: ReadChunk): AsyncGenerator<Buffer> {
  const chunks: Buffer[] = [];
  const deadline = performance.now() + ONE_CALL.ms;
  let size = 0;
  let ended = false;
  while (!ended && size <= ONE_CALL.packedBytes && (size < 2 || performance.now() < deadline)) {
    const chunk = await read();
    if (chunk) chunks.push(chunk);
    size += chunk?.length ?? 0;
    ended = !chunk;
  }
  if (size === 0) return;
  try {
    const start = joined(chunks);
    const whole = ended ? unpackWhole(coding, start) : undefined;
    if (!whole) yield* unpackStream(coding, start, read);
    else if (whole.length > 0) yield whole;
  } catch (error) {
    throw asBodyError(error, coding);
  }
}

/** Undoes one content coding. */
export function decoded(coding: Coding, read: ReadChunk): ReadChunk {
  const chunks = unpack(coding, read);
  return async () => (await chunks.next()).value ?? null;
}

/** Whether these first bytes of a gzip stream unpack to another gzip stream. */
export function wrapsGzip(start: Buffer): boolean {
  try {
    return isGzip(zlib.gunzipSync(start.subarray(0, 1024), { finishFlush: zlib.constants.Z_SYNC_FLUSH }));
  } catch {
    // Left to the unpacker, which reports the damage.
    return true;
  }
}
