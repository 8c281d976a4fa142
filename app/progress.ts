import type { Switch } from './history.ts';
import type { ImportSummary } from './imports.ts';
import type { Failure, Reason } from './reasons.ts';

export interface Counts {
  /** Saved files, the pages among them, and their size. */
  saved: number;
  pages: number;
  bytes: number;
  waiting: number;
  /** Addresses folded into another's file. */
  duplicates: number;
  /** Downloads that the type gate rejected, and those it kept under a corrected name. */
  rejected: number;
  renamed: number;
  sitemapDrops: number;
  skipped: number;
  /** Addresses we could not get, and those that are broken on the site itself. */
  failed: number;
  broken: number;
}

/** Something that needs a decision while other work goes on. `id` is the same for the same cause. */
export type Card = { id: string } & (
  | {
      kind: 'suggested-rule';
      host: string;
      key: string;
      /** The URL key of a page that showed it, for `ruleAdding`. */
      address: string;
      files: number;
      bytes: number;
    }
  | { kind: 'rule-merges-pages'; rule: string; key: string; examples: [string, string] }
  | { kind: 'large-linked-files'; url: string }
  | { kind: 'signed-out'; url: string }
  | { kind: 'disk-low'; freeBytes: number }
  | { kind: 'needs-browser'; url: string }
  | { kind: 'not-proved' }
);

/** Why a run is holding still, or ended before its queue was empty. */
export type Halt = 'user' | 'disk-full' | 'network-lost' | 'signed-out' | 'refused';

export interface Progress {
  phase: 'starting' | 'copying' | 'paused' | 'checking' | 'linking';
  updating: boolean;
  pausedBy?: Halt;
  counts: Counts;
  /** Since this run began. */
  elapsedMs: number;
  receivedBytes: number;
  finishedRequests: number;
  /** The longest wait that a site has asked for, if there is one. `until` is a time in ms since 1970. */
  wait?: { host: string; until: number; cause: 'slow-down' | 'crawl-delay' | 'refusing' | 'unavailable' };
  /** While an import looks through its archive: how far it is, from 0 to 1. */
  readingArchive?: number;
  latestUrl?: string;
  cards: Card[];
}

export type ChangeKind = 'new' | 'changed' | 'moved' | 'gone' | 'kept';

export interface UpdateSummary extends Record<ChangeKind, number> {
  startedAt: string;
}

/** How a run ended. The store keeps the latest. */
export interface RunResult {
  /** `stopped` has work left and can be resumed; `nothing` saved no file at all. */
  ending: 'ready' | 'gaps' | 'stopped' | 'nothing';
  halt?: Halt;
  /** Why nothing was saved, or why an update could not reach the site. */
  failure?: Failure & { url: string };
  /** A limit that left addresses out. */
  limit?: Extract<Reason, 'page-limit' | 'size-limit'>;
  gaps: number;
  counts: Counts;
  update?: UpdateSummary;
  /** New versions that are stored, while the folder keeps the old ones. */
  held?: number;
  switched?: Switch;
  imported?: ImportSummary;
  cards: Card[];
  elapsedMs: number;
  endedAt: string;
}

/** What a user can decide about single addresses and cards, during a run or after it. */
export type Action =
  | { kind: 'keep-anyway' | 'skip' | 'include' | 'retry'; ids: number[] }
  /** Asks for links that may act. The user has been told what that may do. */
  | { kind: 'follow'; ids: number[] }
  /** `signed-in` says that new credentials were given. */
  | { kind: 'retry-all' | 'signed-in' }
  /** "Get this page" in the reader. */
  | { kind: 'fetch'; url: string }
  | { kind: 'dismiss'; card: string };
