import type { DiffPart } from './ledger.ts';
import type { ChangeKind } from './progress.ts';
import type { Reason } from './reasons.ts';

/** A `copy` is the first one, or anything that copied more. The last five only choose among saved versions. */
export type RunKind = 'copy' | 'update' | 'import' | 'undo' | 'redo' | 'restore' | 'accept' | 'prune';

export interface RunSummary {
  id: number;
  at: string;
  kind: RunKind;
  /** The run that it undid, redid or restored. */
  target: number | null;
  finished: boolean;
  undone: boolean;
  changes: Record<ChangeKind, number>;
  /** How many addresses it left otherwise than it found them, listed or not. */
  altered: number;
  /** The versions that it brought, and the disk space of the bodies that were new. */
  versions: number;
  bytes: number;
}

/** One version of one address. */
export interface Version {
  id: number;
  run: number;
  at: string;
  title: string | null;
  type: string | null;
  bytes: number;
  /** An `edit` is the user's own. A `lost` one was changed or deleted in the folder while that was its only place. */
  state: 'shown' | 'held' | 'earlier' | 'lost';
  isEdit: boolean;
  /** Why it is held back. */
  reason: Reason | null;
}

/** Two versions side by side. `picture` is a `data:` address. */
export interface VersionPair {
  parts: DiffPart[];
  sides: { type: string | null; bytes: number; picture?: string }[];
}

/** What became of an undo, a redo, a restore, an accept or a prune. */
export interface Switch {
  run: RunSummary;
  /** The addresses that stayed as they were. Only the first hundred are named. */
  left: { url: string; reason: Extract<Reason, 'edited' | 'version-lost'> }[];
}

/** What `forget` deletes. The copy as `run` left it becomes the oldest one that can be restored. */
export interface Forgetting {
  run: number;
  runs: number;
  versions: number;
  bytes: number;
}

/** How one address differs between two runs. */
export interface Difference {
  url: string;
  kind: 'new' | 'changed' | 'gone';
  /** The bytes of own text that changed. */
  amount: number;
}
