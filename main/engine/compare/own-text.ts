import { pageText } from '../links/text.ts';
import type { DocumentSource } from '../store/originals.ts';

/** A block is the site's when half of the pages have it, or this many. */
const SHARED_BY = 20;
/** Longer blocks are prose, in which a number is part of what is said. */
const LONGEST_STAMPED_BLOCK = 200;
/** A time of day or a duration: what a server stamps on every page as it makes it. */
const MOMENT = /\d:\d\d|\d[.,]\d+ ?m?s|\d ?ms\b/;

/** What a reader sees of a page, a block for each paragraph, heading, list item or cell. */
export function blocksOf({ bytes, charset }: DocumentSource): string[] {
  return pageText(bytes, charset).text.split('\n').filter(Boolean);
}

/** The same for a block whose numbers alone differ. */
export const shapeOf = (block: string): string =>
  block.length > LONGEST_STAMPED_BLOCK ? block : block.replace(/\d+/g, '0');

export const identityOf = (block: string): string => (MOMENT.test(block) ? shapeOf(block) : block);

/** A block's first word, marked so that it is no block's identity. */
const labelOf = (block: string): string => `\n${block.slice(0, 40).split(' ', 1)}`;

/** In UTF-8, where a character weighs about what it says. */
export const sizeOf = (blocks: readonly string[]): number =>
  blocks.reduce((sum, block) => sum + Buffer.byteLength(block), 0);

export function without(blocks: readonly string[], others: readonly string[]): string[] {
  const known = new Set(others);
  return blocks.filter((block) => !known.has(block));
}

/** The share of `blocks`, from 0 to 1, whose runs of three words stand in `others` too. An edit leaves most of them. */
export function shareKept(blocks: readonly string[], others: readonly string[]): number {
  const runsOf = (text: readonly string[]): string[] =>
    (text.join(' ').match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}]+/gu) ?? []).flatMap(
      (_, at, words) => (at === 0 || at + 3 <= words.length ? words.slice(at, at + 3).join(' ') : []),
    );
  const [runs, known] = [runsOf(blocks), new Set(runsOf(others))];
  return runs.length === 0 ? 0 : runs.filter((run) => known.has(run)).length / runs.length;
}

/** The blocks that a site's pages share: menu, sidebar, footer. What is left of a page is its own text. */
export class Template {
  readonly #pagesWith = new Map<string, number>();
  readonly #learned = new Set<string>();

  /** Copies of one page count once, or all its text would pass for the site's. */
  learn(blocks: readonly string[]): this {
    const identities = [...new Set(blocks.map(identityOf))];
    const page = identities.join('\n');
    if (this.#learned.has(page)) return this;
    this.#learned.add(page);
    for (const identity of [...identities, ...new Set(blocks.map(labelOf))])
      this.#pagesWith.set(identity, (this.#pagesWith.get(identity) ?? 0) + 1);
    return this;
  }

  /** How many of the pages have this block. */
  countOf(block: string): number {
    return this.#pagesWith.get(identityOf(block)) ?? 0;
  }

  has(block: string): boolean {
    return this.#isShared(identityOf(block));
  }

  /** Whether the site's pages have a block that begins like this one. */
  hasLabelOf(block: string): boolean {
    return this.#isShared(labelOf(block));
  }

  ownText(blocks: readonly string[]): string[] {
    return blocks.filter((block) => !this.has(block));
  }

  #isShared(identity: string): boolean {
    const { size } = this.#learned;
    // Two pages of several that share a text are a story and the front page that quotes it.
    return (this.#pagesWith.get(identity) ?? 0) >= Math.max(size > 3 ? 3 : 2, Math.min(SHARED_BY, size / 2));
  }
}
