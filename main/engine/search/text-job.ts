import { crc32, deflateRawSync } from 'node:zlib';
import { pageText } from '../links/text.ts';
import { packing } from './packing.ts';

export interface TextJob {
  charset?: string;
  /** Also deflate the page, for a ZIP file, while it is in this core's cache. */
  deflate?: boolean;
}

export interface Extracted {
  text: string;
  deflated?: Uint8Array;
  /** The CRC-32 of what was deflated. */
  checksum?: number;
}

export function extract(bytes: Buffer, { charset, deflate }: TextJob): Extracted {
  // A copy of its own size, as a message carries the whole buffer behind a view.
  const deflated = deflate ? new Uint8Array(deflateRawSync(bytes, packing(bytes.length))) : undefined;
  return { text: pageText(bytes, charset).text, deflated, checksum: deflated && crc32(bytes) };
}
