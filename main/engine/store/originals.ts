import { MIMEType } from 'node:util';
import { brotliCompressSync, brotliDecompressSync, constants, gunzipSync } from 'node:zlib';
import { neededHeaders } from '../fetch/echoes.ts';
import type { ResponseRow } from './rows.ts';
import type { Store } from './store.ts';

type Table = 'responses' | 'previous_responses';
export type Headers = Record<string, string>;

export interface Packed {
  coding: 'gzip' | 'br';
  bytes: Uint8Array;
}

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

export function keepResponse(store: Store, id: number, headers: Headers, body?: Packed, snapshot?: Buffer): void {
  store.run(
    'INSERT OR REPLACE INTO responses VALUES (?, ?, ?, ?, ?)',
    id,
    JSON.stringify(neededHeaders(headers)),
    body?.coding ?? null,
    body?.bytes ?? null,
    snapshot ? pack(snapshot).bytes : null,
  );
}

export function forgetResponse(store: Store, id: number): void {
  store.run('DELETE FROM responses WHERE id = ?', id);
  store.run('DELETE FROM documents WHERE id = ?', id);
}

export function readHeaders(store: Store, id: number): Headers {
  return JSON.parse(store.value<string>('SELECT headers FROM responses WHERE id = ?', id) ?? '{}');
}

export const wasRendered = (store: Store, id: number): boolean =>
  store.value('SELECT snapshot IS NOT NULL FROM responses WHERE id = ?', id) === 1;

export function readOriginal(store: Store, id: number, table: Table = 'responses'): Original | undefined {
  const row = store.get<ResponseRow>(`SELECT * FROM ${table} WHERE id = ?`, id);
  if (!row) return undefined;
  const unpack = row.coding === 'gzip' ? gunzipSync : brotliDecompressSync;
  return {
    headers: JSON.parse(row.headers),
    body: row.body ? unpack(row.body, { chunkSize: 65_536 }) : undefined,
    snapshot: row.snapshot ? brotliDecompressSync(row.snapshot) : undefined,
  };
}

export function readSource(store: Store, id: number, table: Table = 'responses'): DocumentSource | undefined {
  const original = readOriginal(store, id, table);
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
