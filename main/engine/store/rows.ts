import type { LinkUse } from '../../../app/link-use.ts';
import type { ChangeKind, RunResult } from '../../../app/progress.ts';
import type { Reason } from '../../../app/reasons.ts';
import type { Learned } from '../../../app/rules/learned.ts';
import type { Address, UrlKey } from '../../../app/rules/url-key.ts';

export type Flag = 0 | 1;

/** A `twin` is `folder/` or `folder/index.html` where the other holds the same page; it shares that file. */
export type State = 'waiting' | 'saved' | 'redirected' | 'twin' | 'skipped' | 'rejected' | 'failed';

/** How an address was found. A `guess` is text that only looks like one, so its failure is no problem.
 * A `control` is a link that its page marks as a button. */
export type Discovery = 'start' | 'link' | 'sitemap' | 'redirect' | 'guess' | 'control';

/** The user's word on one address. `act` holds for one request. A `bounce` is a stop on a redirect that sets a cookie and returns. */
export type Override = 'include' | 'act' | 'keep' | 'skip' | 'bounce';

/** One way of reaching an address. */
export interface Sighting {
  use: LinkUse;
  source: Discovery;
  referrer: number | null;
  /** Hyperlinks from a start address. */
  depth: number;
  /** Redirects and embeddings since the last hyperlink. */
  hops: number;
}

/** An address's place in the crawl. Of those that share a key, one leads and the others are `folded`. */
export interface QueueFacts extends Sighting {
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
  /** The filter, or the id of Sitefold's own decision, that left it out. */
  rule: string | null;
  override: Override | null;
  /** On a start address that answered: where the scope is measured from. */
  root: Address | null;
  redirectTo: number | null;
  /** Saved, but no longer on the site. */
  gone: Flag;
}

/** What the site answered. */
export interface ResponseFacts {
  status: number | null;
  /** The address that answered, where a redirect within one key led away from `url`. */
  askedUrl: Address | null;
  /** The bare type in the header, and the detected type. */
  declared: string | null;
  type: string | null;
  /** As hex, where the type gate rejected or renamed the file. */
  firstBytes: string | null;
  renamed: Flag;
  /** From Content-Disposition, or `OWN_NAME` for a file of a directory listing. */
  fileName: string | null;
  /** Size and CRC-32 of the decoded body as received. */
  content: string | null;
  title: string | null;
  fetchedAt: number | null;
}

export interface FileName {
  /** Relative to the project, with `/`. Null while the file is set aside, as that of a folded row is. */
  path: string | null;
  /** The path as a disk that ignores case sees it. */
  caselessPath: string | null;
  /** Another file has the name that this one would have had, or it is still to be named. */
  displaced: Flag;
}

/** Size and CRC-32 of a file as written. */
export interface FileSize {
  bytes: number;
  checksum: number | null;
}

/** It changes only through the store's transitions, which keep a row in memory in step. */
export type AddressRow = Readonly<QueueFacts & ResponseFacts & FileName & FileSize>;
export type SavedRow = AddressRow & { path: string };

export const originOf = (url: string): string => url.slice(0, url.indexOf('/', 8));

/** What a page's relative links are resolved against. */
export const answeredAt = (row: AddressRow): Address => row.askedUrl ?? row.url;

export const leadsOn = ({ state }: AddressRow): boolean => state === 'redirected' || state === 'twin';

/** Left out as a view or a copy of another page, where links to it lead instead. */
export const isView = ({ state, reason, redirectTo }: AddressRow): boolean =>
  state === 'skipped' && redirectTo !== null && (reason === 'clutter' || reason === 'same-as-canonical');

/** Such a row keeps what it has until something better arrives. */
export const holdsSomething = (row: AddressRow): boolean => row.state === 'saved' || leadsOn(row);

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
  /** How many roots there were when addresses outside the scope were last judged. */
  judgedRoots: number;
  /** The path that the entry page leads to, that page's title, the id of the site's icon, and the entry page's own size and CRC-32. */
  entry: { path: string; title: string | null; icon: number | null; bytes: number; checksum: number; isList?: boolean };
  /** The last update. `lastId` is the newest address before it. */
  update: { startedAt: string; lastId: number; open: boolean; force: boolean };
  /** The settings that the rows were last brought in line with, as JSON. */
  applied: string;
  learned: Learned;
  /** Set while the rows' keys are older than `learned`. */
  keysAreStale: boolean;
  /** The copy is older than learned keys, which would rename and merge its files. */
  keepsItsKeys: boolean;
  /** Whether the copy was started on a private address, and so may reach others. */
  private: boolean;
  /** Whether the last crawl had credentials, or the user has just given `new` ones. */
  credentials: 'none' | 'held' | 'new';
  /** Set once the copy is rid of the response headers and tokens that earlier versions kept. */
  holdsNoSecrets: boolean;
  /** The name, which cannot be guessed, of replay's folder in `_sitefold/`. */
  replayFolder: string;
  /** File moves that are committed but perhaps not made. */
  moves: { out: [string, string][]; in: [string, string][] };
  /** Moves that wait, in order, for another program to close a file. One to null deletes. */
  deferred: [from: string, to: string | null][];
}
