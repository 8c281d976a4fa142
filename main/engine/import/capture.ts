import type { Headers } from '../store/originals.ts';

/** Where a body lies in a file. */
export interface Extent {
  file: string;
  offset: number;
  length: number;
  /** The extent is compressed, and the body is `size` bytes of what it unpacks to, from `skip` on. */
  packed?: { as: 'gzip' | 'deflate'; skip: number; size: number; checksum?: number };
}

/** One answer of a site, as an archive holds it. */
export interface Capture {
  url: string;
  /** In ms since 1970. */
  date: number;
  status: number;
  headers: Headers;
  /** As it travelled. A revisit has none of its own. */
  body?: Extent;
  /** Equal for equal bodies. */
  digest?: string;
  /** Makes it a revisit: the address whose body it shares. */
  repeats?: string;
  /** The ids that tie a response to its request. */
  ids?: string[];
  /** Why the body cannot be had. */
  fault?: string;
}

/** What a reader of archives finds. */
export type Finding =
  | { capture: Capture }
  /** The ids of a request that was no GET, so that its response says nothing of the address. */
  | { notGet: string[] }
  | { damage: string }
  /** How many more of the archive's bytes have been read. */
  | { read: number };

/** `Name: value` lines, with names in lower case. */
export function headersIn(text: string): Headers {
  const headers: Headers = Object.create(null);
  for (const line of text.replace(/\r?\n[ \t]+/g, ' ').split('\n')) {
    const colon = line.indexOf(':');
    const name = line.slice(0, Math.max(colon, 0)).trim().toLowerCase();
    if (name) headers[name] = line.slice(colon + 1).trim();
  }
  return headers;
}
