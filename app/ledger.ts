import type { ChangeKind } from './progress.ts';
import type { Reason } from './reasons.ts';

interface AddressRow {
  id: number;
  url: string;
  /** The page that linked there. */
  referrer: string | null;
}

interface ExplainedRow extends AddressRow {
  reason: Reason;
  detail: string | null;
}

/** The row of each ledger tab. */
export interface LedgerRows {
  duplicates: AddressRow & {
    key: string;
    path: string | null;
    /** How many addresses share the file, and the first few of them. */
    count: number;
    urls: string[];
    /** Query keys in `urls` that do not count. */
    ignoredKeys: string[];
    /** The winning strip-query rule; null where only tracking keys or folding joined them. */
    rule: string | null;
  };
  mismatches: AddressRow & {
    verdict: 'rejected' | 'renamed';
    declared: string | null;
    detected: string;
    /** The first bytes, as hex. */
    head: string;
    reason: Reason | null;
    path: string | null;
  };
  sitemap: { id: number; url: string; host: string; sitemap: string; reason: Reason };
  saved: AddressRow & { path: string; type: string; bytes: number; title: string | null; gone: boolean };
  waiting: AddressRow & { depth: number };
  skipped: ExplainedRow & { rule: string | null };
  problems: ExplainedRow & { status: number | null; brokenOnSite: boolean };
  changes: AddressRow & {
    kind: ChangeKind;
    path: string | null;
    title: string | null;
    reason: Reason | null;
    hasDiff: boolean;
    /** The bytes of own text that changed. */
    amount: number;
    /** A new version waits to be accepted. */
    held: boolean;
    movedFrom: string | null;
  };
}

export type LedgerTab = keyof LedgerRows;

export const LEDGER_TABS = [
  'duplicates',
  'mismatches',
  'sitemap',
  'saved',
  'waiting',
  'skipped',
  'problems',
  'changes',
] as const satisfies LedgerTab[];

export interface LedgerQuery<Tab extends LedgerTab = LedgerTab> {
  tab: Tab;
  search?: string;
  /** A field of the tab's row. Without it rows come as they were met, duplicates by key, and the queue in its order. */
  sort?: { by: string; descending: boolean };
  /** Narrows `problems`. */
  brokenOnSite?: boolean;
  offset: number;
  limit: number;
}

export interface LedgerPage<Tab extends LedgerTab = LedgerTab> {
  total: number;
  rows: LedgerRows[Tab][];
}

export interface SitemapOverview {
  sitemaps: { url: string; kept: number; dropped: number; reason: Reason | null; detail: string | null }[];
  droppedByHost: { host: string; count: number }[];
}

/** The query keys seen on one host, with the number of addresses that have each. */
export interface HostKeys {
  host: string;
  keys: { key: string; count: number }[];
}

/** The effect that other rules would have on a project's addresses. */
export interface RulePreview {
  addresses: number;
  /** Those that would be let in, be left out or lose a key. */
  affected: number;
  filesBefore: number;
  filesAfter: number;
}

/** Everything that decides one address's fate. */
export interface Trace {
  url: string;
  key: string;
  rule: string | null;
  ignoredKeys: string[];
  /** The saved file, or the name it would get. */
  path: string;
  scope: { admitted: boolean; reason: Reason | null; filter: string | null };
  robots: 'allowed' | 'forbidden' | 'ignored' | 'unknown';
  state: 'unseen' | 'waiting' | 'saved' | 'redirected' | 'skipped' | 'rejected' | 'failed';
  reason: Reason | null;
  declared: string | null;
  detected: string | null;
  /** The address that was fetched for this key, if another one, and where it redirects to. */
  foldedInto: string | null;
  redirectsTo: string | null;
  referrer: string | null;
}

/** A run of lines in the text of a page that an update changed. */
export interface DiffPart {
  kind: 'same' | 'added' | 'removed';
  text: string;
}

/** A page that shows less when it is opened from the folder than it did on the site. */
export interface ProofFault {
  id: number;
  /** How many words, pictures and files it lacks, and how many errors it has that the site's had not. */
  lacks: Record<'words' | 'pictures' | 'loads' | 'errors', number>;
  /** From the top of the copy. */
  screenshots: { site: string; copy: string };
}

export interface GapGroup {
  reason: Reason;
  count: number;
  examples: { url: string; referrer: string | null; proof?: ProofFault }[];
}

export interface Verification {
  files: number;
  /** How many pages were opened in a browser, if that was asked for. */
  opened?: number;
  /** Real gaps, kept apart from what the site or the user's rules left out. */
  gaps: GapGroup[];
  brokenOnSite: GapGroup[];
  leftOut: GapGroup[];
  /** Files that the user has changed. They are no gaps. */
  edited: GapGroup[];
}

export interface SearchHit {
  url: string;
  path: string;
  title: string;
  snippet: { text: string; match: boolean }[];
  /** In a PDF, the page that the snippet is from, counted from 1. */
  page?: number;
}

export const EXPORT_FORMATS = ['folder', 'zip', 'zim', 'epub', 'html', 'markdown', 'warc', 'wacz'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

/** The saved files that an export had to do without. Only the first thousand are named. */
export interface LeftOut {
  count: number;
  files: { path: string; why: 'missing' | 'damaged' | 'too large' }[];
}

export interface ExportResult {
  files: number;
  bytes: number;
  leftOut: LeftOut;
}
