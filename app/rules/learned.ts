import type { Settings } from '../project.ts';
import { withoutWww } from './hosts.ts';

/** A known application on one site. */
export interface Installation {
  application: string;
  site: string;
  /** The folder that its addresses start with. */
  root: string;
  /** What its rules need to know of its address style and its language. */
  facts: Record<string, string | undefined>;
}

/** A part of an address that the site mints afresh for each visit. */
export interface SessionKey {
  site: string;
  /** A query key, `;name` for a parameter in the path, or `/2` for the path's second segment. */
  key: string;
  /** A shorter value is no session's: `sid=7` may be a story. */
  shortest: number;
  /** The pages, as their keys would be without it, where it proved to matter. */
  mattersAt: string[];
}

export type Folding = 'scheme' | 'www' | 'slashes' | 'order';

/** A kind of default folding that merged different pages. Key order is taken back for one `path` alone. */
export interface Unfolding {
  site: string;
  folding: Folding;
  path?: string;
  examples: [string, string];
}

/** What a copy has found out about its sites. It is kept in the store, and the user's settings say how much of it counts. */
export interface Learned {
  installations: Installation[];
  sessionKeys: SessionKey[];
  unfoldings: Unfolding[];
  /** Families of addresses that have stopped giving anything new. */
  endless: string[];
}

export const NOTHING_LEARNED: Learned = { installations: [], sessionKeys: [], unfoldings: [], endless: [] };

/** A host, whether or not it is written with `www.`. */
export const siteOf = withoutWww;

export const sessionDecision = ({ site, key }: Pick<SessionKey, 'site' | 'key'>): string => `session:${site}:${key}`;
export const endlessDecision = (family: string): string => `endless:${family}`;
export const CANONICAL_DECISION = 'canonical';
export const LARGE_FILES_DECISION = 'large-linked-files';

export type ClutterSettings = Pick<Settings, 'everything' | 'included'>;

/** Whether a decision of Sitefold's own holds, or the user has overruled it. */
export const holds = ({ everything, included }: Partial<ClutterSettings>, decision: string): boolean =>
  !everything && !included?.includes(decision);
