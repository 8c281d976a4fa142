import type { Failure } from '../../../app/reasons.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Failed } from '../download/downloader.ts';
import type { Scan } from '../links/scan.ts';
import type { Digest, Headers, Packed } from '../store/originals.ts';
import type { ResponseFacts } from '../store/rows.ts';

export interface ReceivedDocument {
  bytes: Buffer;
  scan: Scan;
  /** Absent for a listed file, and for a script that has nothing to rewrite. Each is its own original. */
  original?: Packed;
  /** The page as its scripts left it. `scan` is then of this. */
  snapshot?: Buffer;
}

/** A whole response that has passed the type gate. */
export interface Received {
  kind: 'received';
  url: Address;
  facts: ResponseFacts & { type: string };
  headers: Headers;
  digest: Digest;
  /** A `file` is a private one, which the commit moves or removes. */
  body: { file: string } | { bytes: Buffer } | ReceivedDocument;
  /** Why a page that needed rendering is saved without it. */
  trouble?: Failure;
}

export interface Redirected {
  kind: 'redirected';
  url: Address;
  to: Address;
  status: number;
  headers: Headers;
  date: number;
  setsCookie: boolean;
}

/** The type gate, a filter or a limit turned the response down. */
export interface Declined {
  kind: 'rejected' | 'skipped';
  url: Address;
  failure: Failure & { rule?: string };
  evidence?: Partial<ResponseFacts>;
  /** The links of a page that is not wanted itself. A job for PDFs alone still has to read pages to find them. */
  scan?: Scan;
  bytes?: Buffer;
}

/** What came of asking for one address. */
export type Outcome = Received | Redirected | Declined | Failed | { kind: 'unchanged'; url: Address };
