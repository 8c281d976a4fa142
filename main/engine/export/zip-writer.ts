import { promisify } from 'node:util';
import { crc32, createDeflateRaw, deflateRaw } from 'node:zlib';
import { packing } from '../search/packing.ts';
import type { Output } from './output.ts';
import { type Field, record } from './record.ts';

const SIGNATURE = { local: 0x04034b50, central: 0x02014b50, end64: 0x06064b50, locator64: 0x07064b50, end: 0x06054b50 };
const UTF8_NAMES = 1 << 11;
const DEFLATED = 8;
const VERSION = { plain: 20, zip64: 45 };
const MADE_ON_UNIX = 3 << 8;
const READABLE_FILE = 0o100644 * 2 ** 16;
/** The largest values of the classic fields, which say "see the ZIP64 field". */
const FULL_16 = 0xffff;
const FULL_32 = 0xffffffff;

const deflate = promisify(deflateRaw);

export interface ZipEntry {
  name: string;
  modified: Date;
  compress: boolean;
}

interface Content {
  checksum: number;
  size: number;
}

type Prepared = Uint8Array | Promise<Uint8Array>;

interface Placed extends ZipEntry, Content {
  offset: number;
  packedSize: number;
  /** Its sizes are in ZIP64 fields. */
  large: boolean;
}

function dosTime(date: Date): number {
  const year = Math.min(Math.max(date.getFullYear() - 1980, 0), 127);
  const day = (year << 9) | ((date.getMonth() + 1) << 5) | date.getDate();
  return day * 2 ** 16 + ((date.getHours() << 11) | (date.getMinutes() << 5) | (date.getSeconds() >> 1));
}

function header(entry: Placed, kind: 'local' | 'central'): Buffer {
  const name = Buffer.from(entry.name);
  const isFar = kind === 'central' && entry.offset >= FULL_32;
  const isWide = entry.large || isFar;
  const wide = [...(isWide ? [entry.size, entry.packedSize] : []), ...(isFar ? [entry.offset] : [])];
  const extra = isWide ? record([2, 1], [2, wide.length * 8], ...wide.map((value): Field => [8, value])) : record();
  const shared: Field[] = [
    [2, isWide ? VERSION.zip64 : VERSION.plain],
    [2, UTF8_NAMES],
    [2, entry.compress ? DEFLATED : 0],
    [4, dosTime(entry.modified)],
    [4, entry.checksum],
    [4, isWide ? FULL_32 : entry.packedSize],
    [4, isWide ? FULL_32 : entry.size],
    [2, name.length],
    [2, extra.length],
  ];
  if (kind === 'local') return Buffer.concat([record([4, SIGNATURE.local], ...shared), name, extra]);
  const opening = record([4, SIGNATURE.central], [2, MADE_ON_UNIX | VERSION.zip64], ...shared);
  // No comment, the first disk and no internal attributes.
  const closing = record([2, 0], [2, 0], [2, 0], [4, READABLE_FILE], [4, Math.min(entry.offset, FULL_32)]);
  return Buffer.concat([opening, closing, name, extra]);
}

/**
 * Writes a ZIP file, as ZIP64 where it must. yazl is quadratic (5 s for 40,000 entries), zip.js spends 1.8 s on
 * every 10,000 before it compresses any, and Node's own is not in the desktop app's Node 24.
 */
export class ZipWriter {
  readonly #output: Output;
  /** The central directory, as full blocks and the headers of the block in the making. */
  readonly #blocks: Buffer[] = [];
  #headers: Buffer[] = [];
  #count = 0;

  constructor(output: Output) {
    this.#output = output;
  }

  /** Compresses on other threads, and resolves as soon as there is room for the next entry. */
  add(entry: ZipEntry, bytes: Buffer): Promise<void> {
    const content = { checksum: crc32(bytes), size: bytes.length };
    if (entry.compress && bytes.length > 100)
      return this.addDeflated(entry, content, deflate(bytes, packing(bytes.length)));
    return this.#queue({ ...entry, compress: false }, content, bytes);
  }

  addDeflated(entry: ZipEntry, content: Content, deflated: Prepared): Promise<void> {
    return this.#queue({ ...entry, compress: true }, content, deflated);
  }

  /** Adds an entry of any `size`, a chunk at a time. */
  addStream(entry: ZipEntry, size: number, chunks: AsyncIterable<Buffer>): Promise<void> {
    // Deflating can make data a little larger.
    return this.#addPatched(entry, size * 1.01 >= FULL_32, (measure) => {
      async function* measured(): AsyncGenerator<Buffer> {
        for await (const chunk of chunks) {
          measure(chunk);
          yield chunk;
        }
      }
      return this.#output.pour(measured(), entry.compress ? createDeflateRaw(packing(2 ** 20)) : undefined);
    });
  }

  /** Adds whatever `write` appends to the output as one entry, uncompressed. */
  addWritten(entry: Omit<ZipEntry, 'compress'>, mayBeLarge: boolean, write: () => Promise<void>): Promise<void> {
    return this.#addPatched({ ...entry, compress: false }, mayBeLarge, (measure) =>
      this.#output.observe(measure, write),
    );
  }

  /** Returns the number of entries. */
  async finish(): Promise<number> {
    const output = this.#output;
    await output.drain();
    const start = output.position;
    for (const block of [...this.#blocks, Buffer.concat(this.#headers)]) output.append(block);
    const [end, count] = [output.position, this.#count];
    if (count >= FULL_16 || end >= FULL_32) {
      output.append(record([4, SIGNATURE.end64], [8, 44], [2, VERSION.zip64], [2, VERSION.zip64], [4, 0], [4, 0]));
      output.append(record([8, count], [8, count], [8, end - start], [8, start]));
      output.append(record([4, SIGNATURE.locator64], [4, 0], [8, end], [4, 1]));
    }
    const listed: Field = [2, Math.min(count, FULL_16)];
    const place = [end - start, start].map((value): Field => [4, Math.min(value, FULL_32)]);
    output.append(record([4, SIGNATURE.end], [2, 0], [2, 0], listed, listed, ...place, [2, 0]));
    return count;
  }

  #queue(entry: ZipEntry, content: Content, prepared: Prepared): Promise<void> {
    return this.#output.queue(content.size, prepared, (packed: Uint8Array) => {
      const placed = { ...entry, ...content, offset: this.#output.position, packedSize: packed.length, large: false };
      this.#output.append(Buffer.concat([header(placed, 'local'), packed]));
      this.#list(placed);
    });
  }

  /** Writes an entry's header first, and fills in its sizes and checksum afterwards. */
  async #addPatched(
    entry: ZipEntry,
    large: boolean,
    write: (measure: (bytes: Uint8Array) => void) => Promise<void>,
  ): Promise<void> {
    const output = this.#output;
    await output.drain();
    const placed: Placed = { ...entry, offset: output.position, checksum: 0, size: 0, packedSize: 0, large };
    output.append(header(placed, 'local'));
    const start = output.position;
    await write((bytes) => {
      placed.checksum = crc32(bytes, placed.checksum);
      placed.size += bytes.length;
    });
    placed.packedSize = output.position - start;
    output.overwrite(placed.offset, header(placed, 'local'));
    this.#list(placed);
  }

  #list(placed: Placed): void {
    this.#count++;
    if (this.#headers.push(header(placed, 'central')) < 1000) return;
    this.#blocks.push(Buffer.concat(this.#headers));
    this.#headers = [];
  }
}
