import { createHash, randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { promisify } from 'node:util';
import { constants, zstdCompress } from 'node:zlib';
import type { Output } from '../output.ts';
import { type Field, record } from '../record.ts';
import type { Scratch } from '../scratch.ts';

const MAGIC = 72173914;
const HEADER_BYTES = 80;
const NO_PAGE = 0xffffffff;
const REDIRECT = 0xffff;
const CLUSTER = { plain: 1, zstd: 5, wideOffsets: 0x10 };
/** A reader unpacks a cluster to show any file in it. */
const CLUSTER_BYTES = 2 ** 20;
const CLUSTER_FILES = 2000;
const LEVEL = 6;
const LISTING = 'application/octet-stream+zimlisting';
const MAIN_PAGE = 'WmainPage';
const TITLE_LISTING = 'Xlisting/titleOrdered/v1';

const compress = promisify(zstdCompress);

export interface ZimEntry {
  /** The namespace's letter, then the path. */
  key: string;
  type: string;
  /** An entry with a title is an article, which readers suggest. */
  title?: string;
  compress: boolean;
}

interface Cluster {
  entries: ZimEntry[];
  blobs: Buffer[];
  size: number;
}

const emptyCluster = (): Cluster => ({ entries: [], blobs: [], size: 0 });

function offsetsOf(sizes: number[], width: 4 | 8): Buffer {
  const offsets = [(sizes.length + 1) * width];
  for (const size of sizes) offsets.push((offsets.at(-1) as number) + size);
  return record(...offsets.map((offset): Field => [width, offset]));
}

/** Writes a ZIM file of version 6.1: the clusters as they fill, and the sorted directory after them. */
export class ZimWriter {
  readonly #output: Output;
  readonly #scratch: Scratch;
  readonly #types: Map<string, number>;
  readonly #open = { compressed: emptyCluster(), plain: emptyCluster() };
  readonly #clusterOffsets: number[] = [];

  /** The list of `types` opens the file, so all must be known beforehand. */
  constructor(output: Output, scratch: Scratch, types: Iterable<string>) {
    this.#output = output;
    this.#scratch = scratch;
    this.#types = new Map([...new Set([...types, LISTING])].map((type, index) => [type, index]));
    output.append(Buffer.alloc(HEADER_BYTES));
    output.append(Buffer.from(`${[...this.#types.keys()].join('\0')}\0\0`));
    scratch.run(
      'CREATE TABLE entries (key TEXT PRIMARY KEY, title TEXT, type INT, cluster INT, blob INT) WITHOUT ROWID',
    );
  }

  async add(entry: ZimEntry, bytes: Buffer): Promise<void> {
    const kind = entry.compress ? 'compressed' : 'plain';
    const cluster = this.#open[kind];
    cluster.entries.push(entry);
    cluster.blobs.push(bytes);
    cluster.size += bytes.length;
    if (cluster.size >= CLUSTER_BYTES || cluster.blobs.length >= CLUSTER_FILES) await this.#close(kind);
  }

  /** A large file is a cluster of its own, uncompressed so that a reader can seek in it. */
  async addStream(entry: ZimEntry, size: number, chunks: AsyncIterable<Buffer>): Promise<void> {
    await this.#output.drain();
    this.#beginPlain(entry, size);
    await this.#output.pour(chunks);
  }

  /** `path` is the file that is being written, and `main` the key of the page that a reader opens first. */
  async finish(path: string, main: string): Promise<void> {
    const [output, scratch] = [this.#output, this.#scratch];
    await this.#close('compressed');
    await this.#close('plain');
    await output.drain();
    scratch.run("INSERT INTO entries VALUES (?, '', ?, 0, 0)", MAIN_PAGE, REDIRECT);
    const articles = this.#count("entries WHERE title != ''");
    this.#beginPlain({ key: TITLE_LISTING, type: LISTING, compress: false }, 4 * articles);
    scratch.run('CREATE TABLE sorted AS SELECT * FROM entries ORDER BY key');
    this.#appendAll("SELECT rowid - 1 FROM sorted WHERE title != '' ORDER BY title, key", 4);

    const indexOf = (key: string): number => this.#count('entries WHERE key < ?', key);
    const entries = this.#appendDirectory(indexOf(main));
    const pathsAt = output.position;
    this.#appendAll('SELECT offset FROM places ORDER BY rowid', 8);
    const titlesAt = output.position;
    this.#appendAll(
      "SELECT rowid - 1 FROM sorted ORDER BY substr(key, 1, 1), iif(title = '', substr(key, 2), title)",
      4,
    );
    const clustersAt = output.position;
    output.append(Buffer.concat(this.#clusterOffsets.map((offset) => record([8, offset]))));

    const counts = record([4, entries], [4, this.#clusterOffsets.length]);
    const places = record([8, pathsAt], [8, titlesAt], [8, clustersAt], [8, HEADER_BYTES]);
    const ending = record([4, indexOf(MAIN_PAGE)], [4, NO_PAGE], [8, output.position]);
    output.overwrite(0, Buffer.concat([record([4, MAGIC], [2, 6], [2, 1]), randomBytes(16), counts, places, ending]));
    // The checksum begins with the header, which is known last.
    const checksum = createHash('md5');
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) checksum.update(chunk);
    output.append(checksum.digest());
  }

  #close(kind: 'compressed' | 'plain'): Promise<void> | undefined {
    const { entries, blobs, size } = this.#open[kind];
    if (entries.length === 0) return undefined;
    this.#open[kind] = emptyCluster();
    const sizes = blobs.map(({ length }) => length);
    const body = Buffer.concat([offsetsOf(sizes, 4), ...blobs]);
    const params = { [constants.ZSTD_c_compressionLevel]: LEVEL };
    const packed =
      kind === 'plain' ? body : compress(body, { params, pledgedSrcSize: body.length, chunkSize: 2 ** 19 });
    return this.#output.queue(size, packed, (bytes: Buffer) => {
      this.#begin(entries, kind === 'plain' ? CLUSTER.plain : CLUSTER.zstd);
      this.#output.append(bytes);
    });
  }

  #beginPlain(entry: ZimEntry, size: number): void {
    const isWide = size + 8 > 0xffffffff;
    this.#begin([entry], CLUSTER.plain | (isWide ? CLUSTER.wideOffsets : 0));
    this.#output.append(offsetsOf([size], isWide ? 8 : 4));
  }

  #begin(entries: ZimEntry[], flags: number): void {
    const cluster = this.#clusterOffsets.push(this.#output.position) - 1;
    this.#output.append(record([1, flags]));
    for (const [blob, { key, title = '', type }] of entries.entries()) {
      const text = title.replace(/\p{Cc}/gu, ' ').toWellFormed();
      this.#scratch.run(
        'INSERT INTO entries VALUES (?, ?, ?, ?, ?)',
        key,
        text,
        this.#types.get(type) ?? 0,
        cluster,
        blob,
      );
    }
  }

  /** Returns the number of entries, and notes where each begins. */
  #appendDirectory(main: number): number {
    this.#scratch.run('CREATE TABLE places (offset INT)');
    let count = 0;
    type Row = [key: string, title: string, type: number, cluster: number, blob: number];
    for (const [key, title, type, cluster, blob] of this.#scratch.rows<Row>('SELECT * FROM sorted ORDER BY rowid')) {
      this.#scratch.run('INSERT INTO places VALUES (?)', this.#output.position);
      // No parameters, the namespace and no revision.
      const opening = record([2, type], [1, 0], [1, key.charCodeAt(0)], [4, 0]);
      const content = type === REDIRECT ? record([4, main]) : record([4, cluster], [4, blob]);
      this.#output.append(Buffer.concat([opening, content, Buffer.from(`${key.slice(1)}\0${title}\0`)]));
      count++;
    }
    return count;
  }

  #appendAll(sql: string, width: 4 | 8): void {
    const block: Buffer[] = [];
    for (const [value] of this.#scratch.rows<[number]>(sql)) {
      if (block.push(record([width, value])) === 4096) this.#output.append(Buffer.concat(block.splice(0)));
    }
    this.#output.append(Buffer.concat(block));
  }

  #count(rows: string, ...values: string[]): number {
    return this.#scratch.row<[number]>(`SELECT count(*) FROM ${rows}`, ...values)?.[0] ?? 0;
  }
}
