import { createReadStream, createWriteStream } from 'node:fs';
import { finished } from 'node:stream/promises';
import { constants, crc32, createInflateRaw, type InflateRaw, inflateRawSync } from 'node:zlib';
import { ArchiveFile, damageAt } from './archive-file.ts';
import type { Extent, Finding } from './capture.ts';
import { findingOf, HEAD_BYTES, recordHeadOf } from './warc-record.ts';

const GZIP = Buffer.from([0x1f, 0x8b, 8]);
const RECORD = Buffer.from('WARC/1.');
const GZIP_TRAILER = 8;
/** A larger member is unpacked to disk. */
const IN_MEMORY = { packed: 4 * 2 ** 20, unpacked: 32 * 2 ** 20 };
const CUT = 'the archive ends or is damaged in the middle of it';

export interface Reading {
  /** A new path in a folder that goes when the import ends. */
  spool(): string;
  signal?: AbortSignal;
  /** Only the first records are wanted, so a file that is compressed as a whole need not all be unpacked. */
  isPeek?: boolean;
}

/** A part of a file. `name` is what messages call it. */
export interface Stretch {
  path: string;
  name?: string;
  start?: number;
  end?: number;
}

/** The length of the gzip header that `bytes` open with. */
function gzipHeaderLength(bytes: Buffer): number | undefined {
  const flags = bytes[3] ?? 0xff;
  if (bytes.length < 18 || !bytes.subarray(0, 3).equals(GZIP) || flags > 31) return undefined;
  let at = flags & 4 ? 12 + bytes.readUInt16LE(10) : 10;
  for (const textFlag of [8, 16]) if (flags & textFlag) at = bytes.indexOf(0, at) + 1 || bytes.length;
  return at + (flags & 2);
}

/** Undefined if it is too large to hold, or damaged. */
function inflated(packed: Buffer): { bytes: Buffer; used: number } | undefined {
  try {
    const options = { info: true, maxOutputLength: IN_MEMORY.unpacked, chunkSize: 32 * 1024 };
    const { buffer, engine } = inflateRawSync(packed, options) as unknown as { buffer: Buffer; engine: InflateRaw };
    const used = engine.bytesWritten;
    return packed.readUInt32LE(used) === crc32(buffer) ? { bytes: buffer, used } : undefined;
  } catch {
    return undefined;
  }
}

/** Unpacks as much as can be, and returns how many bytes the stream had and their CRC-32, unless it is damaged. */
export async function inflateTo(
  to: string,
  { path, start = 0, end }: Stretch,
  signal?: AbortSignal,
): Promise<{ used: number; checksum: number } | undefined> {
  const input = createReadStream(path, { start, end: end && end - 1, highWaterMark: 2 ** 18 });
  const [inflater, output] = [createInflateRaw({ chunkSize: 2 ** 18 }), createWriteStream(to)];
  input
    .on('error', (error) => inflater.destroy(error))
    .pipe(inflater)
    .pipe(output, { end: false });
  const written = finished(output);
  let checksum = 0;
  inflater.on('data', (chunk) => {
    checksum = crc32(chunk, checksum);
  });
  try {
    await Promise.race([finished(inflater, { writable: false, signal }), written]);
    return { used: inflater.bytesWritten, checksum };
  } catch (error) {
    if (!String((error as NodeJS.ErrnoException).code).startsWith('Z_')) throw error;
    return undefined;
  } finally {
    input.destroy();
    inflater.destroy();
    output.end();
    await written;
  }
}

/** `onDamage` hears of each stretch that holds no record. */
function* plainRecords(
  file: ArchiveFile,
  start: number,
  end: number,
  onDamage: (from: number, to: number) => void,
): Generator<Finding> {
  for (let at = start; at < end; ) {
    const from = at;
    const bytes = file.bytesAt(at, Math.min(HEAD_BYTES, end - at));
    const head = recordHeadOf(bytes);
    if (head) {
      // A wrong length would swallow the records after this one.
      const after =
        from + head.end <= end && file.bytesAt(from + head.end, Math.min(16, end - from - head.end)).toString('latin1');
      const isWhole = after !== false && /^(?:\r\n\r\n|[\r\n]*(?:WARC\/|$))/.test(after);
      const extentOf = (first: number, last: number): Extent => ({
        file: file.path,
        offset: from + first,
        length: last - first,
      });
      const finding = findingOf(bytes, head, extentOf, isWhole ? undefined : CUT);
      if (finding) yield finding;
      at = isWhole ? from + head.end : file.find(RECORD, from + 1, end);
      if (!isWhole) onDamage(from, at);
    } else {
      at = file.find(RECORD, from + 1, end);
      if (/[^\s\0]/.test(bytes.toString('latin1', 0, at - from))) onDamage(from, at);
    }
    yield { read: at - from };
  }
}

/** As a rule each record is a gzip member of its own, and can be read again from there. */
async function* gzipRecords(
  file: ArchiveFile,
  start: number,
  end: number,
  reading: Reading,
  onDamage: (from: number, to: number) => void,
): AsyncGenerator<Finding> {
  for (let at = start; at < end; ) {
    const from = at;
    const packed = file.bytesAt(at, Math.min(IN_MEMORY.packed, end - at));
    const headerLength = gzipHeaderLength(packed);
    const deflated = packed.subarray(headerLength);
    const member = headerLength === undefined ? undefined : inflated(deflated);
    const head = member && recordHeadOf(member.bytes);
    let used = member?.used;
    if (member && head && head.end <= member.bytes.length && member.bytes.length - head.end < 16) {
      const length = (headerLength as number) + member.used + GZIP_TRAILER;
      const finding = findingOf(member.bytes, head, (skip, last) => ({
        file: file.path,
        offset: from,
        length,
        packed: { as: 'gzip', skip, size: last - skip },
      }));
      if (finding) yield finding;
    } else if (headerLength !== undefined && opensWithRecord(deflated)) {
      const [spooled, first] = [reading.spool(), from + headerLength];
      const last = reading.isPeek ? Math.min(end, first + IN_MEMORY.unpacked) : end;
      const stream = await inflateTo(spooled, { path: file.path, start: first, end: last }, reading.signal);
      const trailer = stream && file.bytesAt(first + stream.used, 4);
      used = trailer?.length === 4 && trailer.readUInt32LE() === stream?.checksum ? stream.used : undefined;
      using plain = new ArchiveFile(spooled);
      // Nothing tells which of several records a wrong checksum is about.
      const isSuspect =
        used === undefined && (recordHeadOf(plain.bytesAt(0, HEAD_BYTES))?.end ?? 0) > plain.size - 1024;
      const noteDamage = (): void => {
        used = undefined;
      };
      for (const finding of plainRecords(plain, 0, plain.size, noteDamage)) {
        if (isSuspect && 'capture' in finding) finding.capture.fault = CUT;
        yield 'read' in finding ? { read: 0 } : finding;
      }
    } else used = undefined;
    at = used === undefined ? file.find(GZIP, from + 1, end) : from + (headerLength as number) + used + GZIP_TRAILER;
    if ((used === undefined && packed.subarray(0, at - from).some(Boolean)) || at > end)
      onDamage(from, Math.min(at, end));
    yield { read: at - from };
  }
}

function opensWithRecord(deflated: Buffer): boolean {
  // Long enough for a code table, and short enough to end before most damage.
  for (const length of [512, 4096]) {
    try {
      const opening = inflateRawSync(deflated.subarray(0, length), { finishFlush: constants.Z_SYNC_FLUSH });
      if (opening.length >= RECORD.length) return opening.toString('latin1', 0, 5) === 'WARC/';
    } catch {
      return false;
    }
  }
  return false;
}

/** The records of a WARC file, compressed or not. Damage is passed over, and named. */
export async function* readWarc(
  { path, name = path, start = 0, end }: Stretch,
  reading: Reading,
): AsyncGenerator<Finding> {
  using file = new ArchiveFile(path);
  const last = Math.min(end ?? file.size, file.size);
  const damaged: [from: number, to: number][] = [];
  const onDamage = (from: number, to: number): void => {
    const previous = damaged.at(-1);
    if (previous?.[1] === from) previous[1] = to;
    else damaged.push([from, to]);
  };
  const isPlain =
    /^\s*WARC\//.test(file.bytesAt(start, 16).toString('latin1')) ||
    (/\.warc$/i.test(name) && !gzipHeaderLength(file.bytesAt(start, 1024)));
  yield* isPlain ? plainRecords(file, start, last, onDamage) : gzipRecords(file, start, last, reading, onDamage);
  for (const [from, to] of damaged) yield { damage: damageAt(name, from - start, to - start, to === last) };
}
