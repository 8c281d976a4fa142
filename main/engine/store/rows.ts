import type { LinkUse } from '../../../app/link-use.ts';
import type { ChangeKind, RunResult } from '../../../app/progress.ts';
import type { Reason } from '../../../app/reasons.ts';
import type { Address, UrlKey } from '../../../app/rules/url-key.ts';

export type Flag = 0 | 1;

/** A `twin` is `folder/` or `folder/index.html` where the other holds the same page; it shares that file. */
export type State = 'waiting' | 'saved' | 'redirected' | 'twin' | 'skipped' | 'rejected' | 'failed';

/** A `guess` is text that only looks like an address, so its failure is no problem. */
export type Source = 'start' | 'link' | 'sitemap' | 'redirect' | 'guess';

/** The user's word on one address. A `bounce` is a stop on a redirect that sets a cookie and returns. */
export type Override = 'include' | 'keep' | 'skip' | 'bounce';

/** One address. Of those that share a key, one leads and the others are `folded`. */
export interface AddressRow {
  id: number;
  url: Address;
  key: UrlKey;
  origin: string;
  folded: Flag;
  /** 0, or its rank in the queue, lowest first. An update queues rows that stay `saved` meanwhile. */
  queued: number;
  state: State;
  reason: Reason | null;
  detail: string | null;
  /** The filter that left it out. */
  rule: string | null;
  use: LinkUse;
  source: Source;
  referrer: number | null;
  /** Hyperlinks from a start address. */
  depth: number;
  /** Redirects and embeddings since the last hyperlink. */
  hops: number;
  override: Override | null;
  /** On a start address that answered: where the scope is measured from. */
  root: Address | null;
  /** The address that answered, where a redirect within one key led away from `url`. */
  askedUrl: Address | null;
  redirectTo: number | null;
  status: number | null;
  /** The bare type in the header, and the detected type. */
  declared: string | null;
  type: string | null;
  /** The first bytes as hex, where the type gate rejected or renamed the file. */
  head: string | null;
  renamed: Flag;
  /** From Content-Disposition. */
  fileName: string | null;
  /** Relative to the project, with `/`. Null on a folded row, whose file is held back. */
  path: string | null;
  foldedPath: string | null;
  /** Another file has the name that this one would have had, or it is still to be named. */
  displaced: Flag;
  /** Size and CRC-32 of the file as written. */
  bytes: number;
  checksum: number | null;
  /** Size and CRC-32 of the decoded body as received. */
  content: string | null;
  title: string | null;
  fetchedAt: number | null;
  /** Saved, but no longer on the site. */
  gone: Flag;
}

/** Kept for each saved or redirected address, under its id. */
export interface ResponseRow {
  id: number;
  /** JSON of the response's headers, names in lower case, without cookies. */
  headers: string;
  /** How `body` is packed, which need not be how it travelled. */
  coding: 'gzip' | 'br' | null;
  /** A document's original. Null where the saved file is its own original. */
  body: Uint8Array | null;
  /** The page as its scripts left it, in Brotli. The saved file is made from this, where it exists. */
  snapshot: Uint8Array | null;
}

/** A saved file whose links are rewritten. */
export interface DocumentRow {
  id: number;
  /** Of its own path and what its links say. Null while the file is due to be written again. */
  digest: number | null;
  /** The ids of the addresses it links to, as 32-bit little-endian numbers. */
  targets: Uint8Array;
}

/** What the last update did to one address. A row without a `kind` is kept only for undoing. */
export interface ChangeRow {
  id: number;
  kind: ChangeKind | null;
  reason: Reason | null;
  /** Equal for changed pages that now read the same. */
  likeness: string | null;
  /** JSON of the address's row before the update. */
  before: string;
}

export interface SitemapRow {
  id: number;
  url: Address;
  /** An address on the host whose entries it may list. */
  speaksFor: Address;
  source: 'robots' | 'guess' | 'user' | 'index' | 'sniffed';
  level: number;
  done: Flag;
  kept: number;
  reason: Reason | null;
  detail: string | null;
}

/** The JSON values of the `meta` table. */
export interface Meta {
  /** Set while a run owns the project, so it outlives only a run that was killed. */
  running: boolean;
  outcome: RunResult;
  /** The addresses that the scope is measured from. */
  roots: Address[];
  /** How many roots there were when addresses outside the scope were last judged. */
  judgedRoots: number;
  /** The path that the entry page leads to, that page's title, the id of the site's icon, and the entry page's own size and CRC-32. */
  entry: { path: string; title: string | null; icon: number | null; bytes: number; checksum: number };
  /** The last update. `lastId` is the newest address before it. */
  update: { startedAt: string; lastId: number; open: boolean; force: boolean };
  /** The settings that the rows were last brought in line with, as JSON. */
  applied: string;
  /** Whether the copy was started on a private address, and so may reach others. */
  private: boolean;
  /** Set once the copy is rid of the response headers and tokens that earlier versions kept. */
  holdsNoSecrets: boolean;
  /** File moves that are committed but perhaps not made. */
  moves: { out: [string, string][]; in: [string, string][] };
}
