import { hash } from 'node:crypto';
import { MIMEType } from 'node:util';
import { brotliCompressSync, brotliDecompressSync, constants, crc32, gunzipSync } from 'node:zlib';

export type Headers = Record<string, string>;

export interface Packed {
  coding: 'gzip' | 'br';
  bytes: Uint8Array;
}

/** What tells one body from another: its SHA-256 in hex, its size and its CRC-32. */
export interface Digest {
  hash: string;
  size: number;
  checksum: number;
}

export const digestOf = (bytes: Uint8Array): Digest => ({
  hash: hash('sha256', bytes),
  size: bytes.length,
  checksum: crc32(bytes),
});

export interface Original {
  headers: Headers;
  /** Decoded. Absent where the saved file is its own original. */
  body?: Buffer;
  snapshot?: Buffer;
}

/** The bytes that a document's file is made from, and the charset that its header gave. */
export interface DocumentSource {
  bytes: Buffer;
  charset?: string;
}

/** Brotli's quickest level packs HTML about as well as gzip's, in a fraction of the time. */
export function pack(bytes: Uint8Array): Packed {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 0, [constants.BROTLI_PARAM_SIZE_HINT]: bytes.length };
  return { coding: 'br', bytes: brotliCompressSync(bytes, { params, chunkSize: 512 + (bytes.length >> 2) }) };
}

export const unpack = ({ coding, bytes }: Packed): Buffer =>
  (coding === 'gzip' ? gunzipSync : brotliDecompressSync)(bytes, { chunkSize: 65_536 });

export function sourceOf(original?: Original): DocumentSource | undefined {
  if (original?.snapshot) return { bytes: original.snapshot, charset: 'utf-8' };
  return original?.body && { bytes: original.body, charset: charsetOf(original.headers) };
}

export function charsetOf(headers: Headers): string | undefined {
  const contentType = headers['content-type'];
  if (!contentType?.includes(';')) return undefined;
  try {
    return new MIMEType(contentType).params.get('charset') ?? undefined;
  } catch {
    return undefined;
  }
}
