import type { RunKind } from '../../../app/history.ts';
import type { ArchiveFacts } from '../../../app/imports.ts';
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
  /** The capture that the folder shows, or that holds a redirect's headers. */
  capture: number | null;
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

/** One copy, update or import, or one choice among versions. */
export interface RunRow {
  id: number;
  kind: RunKind;
  /** When it began, in ms since 1970. */
  at: number;
  /** It has work left, which the next job goes on with. */
  open: Flag;
  force: Flag;
  /** The newest address before it. */
  lastId: number;
  /** The run that it undid, redid or restored. */
  target: number | null;
  undone: Flag;
  /** JSON of the settings that it changed, each as `[before, after]`. */
  settings: string | null;
}

/** Bytes as they were received, stored once however many captures have them. */
export interface BodyRow {
  id: number;
  /** SHA-256. Null for a plain file of format 1 until it arrives again. */
  hash: Uint8Array | null;
  size: number;
  /** CRC-32. */
  checksum: number | null;
  /** Where a plain file waits while it is not in the folder, or is needed by a capture that is not. */
  file: string | null;
  /** A document, packed as `coding` says, which need not be how it travelled. */
  coding: 'gzip' | 'br' | null;
  bytes: Uint8Array | null;
}

/** One version of one address. */
export interface CaptureRow extends ResponseFacts {
  id: number;
  address: number;
  run: number;
  /** A `document` has its links rewritten. A `file` is saved as it came, and an `edit` as the user left it. */
  form: 'document' | 'file' | 'edit' | 'redirect';
  body: number | null;
  /** The body of the page as its scripts left it. The saved file is made from this, where it exists. */
  snapshot: number | null;
  /** Why a page that needed rendering has no snapshot. */
  trouble: Reason | null;
  /** JSON of the headers that a copy needs, names in lower case. */
  headers: string;
}

/** What the site last answered for a saved address, where the folder does not show it: a capture, a redirect or a failure. */
export interface OfferRow {
  /** The address. */
  id: number;
  capture: number | null;
  redirectTo: number | null;
  status: number | null;
  /** Why it is not shown. Null until it has been judged. */
  reason: Reason | null;
  detail: string | null;
}

/** A saved file whose links are rewritten. */
export interface DocumentRow {
  id: number;
  /** Of its own path and what its links say. Null while the file is due to be written again. */
  digest: number | null;
  /** The ids of the addresses it links to, as 32-bit little-endian numbers. */
  targets: Uint8Array;
}

/** Where an address stood. Undoing and restoring put it back there. */
export interface Standing {
  id: number;
  wasState: State;
  wasReason: Reason | null;
  wasStatus: number | null;
  wasCapture: number | null;
  wasRedirectTo: number | null;
  wasGone: Flag;
}

/** What one run did to one address. The first run has no such rows. */
export interface ChangeRow extends Standing {
  run: number;
  /** Null for what is not worth listing, such as a new line in every sidebar. */
  kind: ChangeKind | null;
  reason: Reason | null;
  /** The bytes of own text that changed. */
  amount: number;
  movedFrom: number | null;
  /** The address no longer stood as before. */
  altered: Flag;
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
  /** The archive that the copy is made from, until its first update. `round` is the version of each address that is due. */
  import: { path: string; open: boolean; round: number; damage: string[] } & Pick<ArchiveFacts, 'kind' | 'unmatched'>;
  /** File moves that are committed but perhaps not made. */
  moves: { out: [string, string][]; in: [string, string, 'copy'?][] };
  /** Moves that wait, in order, for another program to close a file. One to null deletes. */
  deferred: [from: string, to: string | null][];
}
