import { shareKept, sizeOf, type Template, without } from './own-text.ts';

/** A smaller loss is an edit, however short the page. */
const LEAST_LOSS = 60;
/** With less of a template than this, its loss shows nothing. */
const LEAST_TEMPLATE = 20;
/** Below this share of its words, a text has been replaced rather than edited. */
const TRACE = 0.2;

/** How one version of a page stands to the one before. */
export interface TextChange {
  /** The bytes of own text that came or went. */
  amount: number;
  hasShrunk: boolean;
  /** The share of its own text that is still there. */
  kept: number;
  isReplaced: boolean;
  /** Nothing of the site's menu and footer is left either. */
  isStranger: boolean;
}

export const hasShrunk = (before: number, after: number): boolean => after < before / 2 && before - after >= LEAST_LOSS;

/** `templates` are the site's before and after, so that a new line in every sidebar counts for nothing. */
export function textChange(before: string[], after: string[], templates: [Template, Template]): TextChange {
  const [old, current] = templates;
  const ownBefore = old.ownText(before);
  const wasOwn = new Set(ownBefore);
  const ownAfter = after.filter((block) => wasOwn.has(block) || !(old.has(block) || current.has(block)));
  const [lost, gained] = [without(ownBefore, after), without(ownAfter, before)];
  const kept = lost.length === 0 ? 1 : shareKept(ownBefore, after);
  const shared = without(before, ownBefore);
  const isReplaced = kept < TRACE;
  return {
    amount: sizeOf(lost) + sizeOf(gained),
    hasShrunk: hasShrunk(sizeOf(ownBefore), sizeOf(ownAfter)) || (ownAfter.length === 0 && lost.length > 0),
    kept,
    isReplaced,
    isStranger: isReplaced && sizeOf(shared) >= LEAST_TEMPLATE && shareKept(shared, after) < TRACE,
  };
}
