import type { Failure } from '../../../app/reasons.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import { challengeInPage } from '../fetch/status.ts';
import type { Role } from '../links/findings.ts';
import { type Scan, scanDocument, scannersReady } from '../links/scan.ts';
import { type Digest, digestOf, type Packed, pack } from '../store/originals.ts';

const MOST_LINKS_IN_CHALLENGE = 10;

export interface ScanJob {
  bytes: Uint8Array;
  type: string;
  charset?: string;
  pageEncoding?: string;
  /** Also pack the bytes, to keep as the original. */
  pack?: boolean;
}

export type ScanOptions = Omit<ScanJob, 'bytes'>;

export interface Scanned {
  scan: Scan;
  digest: Digest;
  packed?: Packed;
  /** The page is a bot challenge. */
  challenge?: Failure;
}

/** A result on its way between threads, where an object for each reference would cost more than finding it did. */
export interface FlatScan {
  scanned: Scanned;
  values: string[];
  /** The role that holds from each of these places in `values` on. */
  roles: (number | string)[];
}

/** The part of saving a document that needs nothing but its bytes, and so can run on any thread. */
export function scanNow(view: Uint8Array, job: ScanOptions): Scanned {
  const bytes = Buffer.from(view.buffer, view.byteOffset, view.length);
  const scan = scanDocument(bytes, job.type, job.charset, job.pageEncoding);
  const hyperlinks = scan.references.reduce((count, { use }) => count + Number(use === 'page'), 0);
  return {
    scan,
    digest: digestOf(bytes),
    challenge: isPageType(job.type) && hyperlinks <= MOST_LINKS_IN_CHALLENGE ? challengeInPage(bytes) : undefined,
    packed: job.pack ? pack(bytes) : undefined,
  };
}

export async function runScanJob(job: ScanJob): Promise<Scanned> {
  await scannersReady(job.type);
  return scanNow(job.bytes, job);
}

export function flatten(scanned: Scanned): FlatScan {
  const references = scanned.scan.references.splice(0);
  const roles: FlatScan['roles'] = [];
  references.forEach(({ use, kind }, at) => {
    if (use !== roles.at(-2) || kind !== roles.at(-1)) roles.push(at, use, kind);
  });
  return { scanned, values: references.map(({ value }) => value), roles };
}

export function unflatten({ scanned, values, roles }: FlatScan): Scanned {
  let next = 0;
  scanned.scan.references = values.map((value, at) => {
    if (roles[next] === at) next += 3;
    return { value, use: roles[next - 2] as Role['use'], kind: roles[next - 1] as Role['kind'] };
  });
  return scanned;
}
