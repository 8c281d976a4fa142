import { appearance } from '../signs/substance.ts';
import type { DocumentSource } from '../store/originals.ts';
import { blocksOf, shareKept, sizeOf, type Template, without } from './own-text.ts';

/** A smaller loss is an edit, however short the page. */
const LEAST_LOSS = 60;
/** With less of a template than this, its loss shows nothing. */
const LEAST_TEMPLATE = 20;
/** Below this share of its words, a text has been replaced rather than edited. */
const TRACE = 0.2;
const LONGEST_LABEL = 24;
/** A page with more changed blocks than this has changed, whatever they are. */
const MOST_TRAILS = 3;
/** A page with no more own text than this may be about its pictures. */
const LONGEST_CAPTION = 200;
/** Fewer pictures than this that come or go may be banners taking turns. */
const LEAST_PICTURES = 4;
/** An address up to its query, which may be a token. */
const PICTURE = /^[^?]*\.(?:jpe?g|png|gif|webp|avif)\b/i;
const NO_PICTURES = { amount: 0, hasShrunk: false };

/** How one version of a page stands to the one before. */
export interface TextChange {
  /** The bytes of own text that came or went, and a gallery's pictures. */
  amount: number;
  /** The blocks that went and came. */
  edit: string;
  hasShrunk: boolean;
  /** The share of its own text that is still there. */
  kept: number;
  isReplaced: boolean;
  /** Nothing of the site's menu and footer is left either. */
  isStranger: boolean;
}

export const hasShrunk = (before: number, after: number): boolean => after < before / 2 && before - after >= LEAST_LOSS;

/** Whether a block is little but the texts of a page's links. */
function isRowOfLinks(block: string, { bytes }: DocumentSource): boolean {
  let rest = block;
  for (const [, text = ''] of bytes.toString().matchAll(/<a\s[^<>]*>([^<>]{2,200})<\/a>/gi))
    rest = rest.replace(text, '');
  const letters = (text: string): number => text.replace(/[^\p{L}\p{N}]/gu, '').length;
  // Its label, which is no link, is still there.
  return (
    letters(rest) <= LONGEST_LABEL && letters(rest) < letters(block) && rest.startsWith(block.split(' ', 1)[0] ?? '')
  );
}

const picturesOf = ({ bytes }: DocumentSource): string[] =>
  appearance(bytes.toString('latin1')).embeds.flatMap((embed) => PICTURE.exec(embed)?.[0] ?? []);

/** What became of a gallery's pictures. */
function pictureChange(earlier: DocumentSource, later: DocumentSource): { amount: number; hasShrunk: boolean } {
  const [before, after] = [picturesOf(earlier), picturesOf(later)];
  const amount = without(before, after).length + without(after, before).length;
  if (amount < LEAST_PICTURES) return NO_PICTURES;
  return { amount, hasShrunk: after.length < before.length / 2 };
}

/** A site at two times, so that a new line in every sidebar counts for nothing. */
export interface SiteChange {
  old: Template;
  current: Template;
  /** Whether a block that pages share came or went on many of them. */
  isSiteWide(block: string): boolean;
}

export function textChange(earlier: DocumentSource, later: DocumentSource, site: SiteChange): TextChange {
  const [before, after] = [blocksOf(earlier), blocksOf(later)];
  const { old, current } = site;
  const ownBefore = old.ownText(before);
  const wasOwn = new Set(ownBefore);
  const ownAfter = after.filter((block) => wasOwn.has(block) || !(old.has(block) || current.has(block)));
  // A trail of the pages last visited is on every page, and never the same.
  const withoutTrail = (blocks: string[], page: DocumentSource): string[] =>
    blocks.length > MOST_TRAILS
      ? blocks
      : blocks.filter((block) => !(old.hasLabelOf(block) && isRowOfLinks(block, page)));
  const [lost, gained] = [
    withoutTrail(without(ownBefore, after), earlier),
    withoutTrail(without(ownAfter, before), later),
  ];
  const kept = lost.length === 0 ? 1 : shareKept(ownBefore, after);
  const shared = without(before, ownBefore);
  const isReplaced = kept < TRACE;
  // "In stock" is on most pages of a shop, and still news when it leaves one.
  const localOf = (blocks: string[], others: string[], page: DocumentSource): string[] =>
    withoutTrail(
      without(blocks, others).filter((block) => !site.isSiteWide(block)),
      page,
    );
  const went = [...lost, ...localOf(shared, after, earlier)];
  const came = [...gained, ...localOf(without(after, ownAfter), before, later)];
  const pictures = sizeOf(ownBefore) <= LONGEST_CAPTION ? pictureChange(earlier, later) : NO_PICTURES;
  // A new look drops pictures too, but says nothing new.
  const isGalleryGone = pictures.hasShrunk && went.length + came.length > 0;
  return {
    amount: sizeOf(went) + sizeOf(came) + pictures.amount,
    hasShrunk:
      isGalleryGone || hasShrunk(sizeOf(ownBefore), sizeOf(ownAfter)) || (ownAfter.length === 0 && lost.length > 0),
    kept,
    edit: [...went, '', ...came].join('\n'),
    isReplaced,
    isStranger: isReplaced && sizeOf(shared) >= LEAST_TEMPLATE && shareKept(shared, after) < TRACE,
  };
}
