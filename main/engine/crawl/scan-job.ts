import { crc32 } from 'node:zlib';
import { type Scan, scanDocument, scannersReady } from '../links/scan.ts';
import { type Packed, pack } from '../store/originals.ts';

export interface ScanJob {
  bytes: Uint8Array;
  type: string;
  charset?: string;
  pageEncoding?: string;
  /** Also pack the bytes, to keep as the original. */
  pack?: boolean;
}

export interface Scanned {
  scan: Scan;
  checksum: number;
  packed?: Packed;
}

/** The part of saving a document that needs nothing but its bytes, and so can run on any thread. */
export async function runScanJob(job: ScanJob): Promise<Scanned> {
  await scannersReady(job.type);
  const bytes = Buffer.from(job.bytes.buffer, job.bytes.byteOffset, job.bytes.length);
  return {
    scan: scanDocument(bytes, job.type, job.charset, job.pageEncoding),
    checksum: crc32(bytes),
    packed: job.pack ? pack(bytes) : undefined,
  };
}
