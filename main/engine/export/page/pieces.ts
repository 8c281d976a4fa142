/** The search index of an exported copy. From file:// a page may load only classic scripts, so each piece is one. */
import { isUnspaced } from '../../search/words.ts';

export const SEARCH_FOLDER = '_search';
/** The global function that each piece calls with its name and its data. */
export const DELIVER = 'sitefoldPiece';
export const PAGES_PER_PIECE = 25;

/** Fields are numbered through: 2n is the title of page n, and 2n + 1 its text. */
export interface Catalogue {
  /** The first term of each `terms-N` piece. Terms are sorted. */
  firstTerms: string[];
  /** The number of words in each field. */
  lengths: number[];
}

/** A line of a `terms-N` piece. The numbers alternate: a field, and how often the term stands in it. */
export type Postings = [term: string, numbers: number[]];

/** A line of a `pages-N` piece. */
export type Listing = [href: string, title: string, text: string];

/** The index holds no positions, so neighbouring characters of Chinese, Japanese and the like are also paired. */
export function pairsOf(words: string[]): string[] {
  const pairs: string[] = [];
  let previous = '';
  for (const word of words) {
    const character = isUnspaced(word) ? word : '';
    if (previous && character) pairs.push(previous + character);
    previous = character;
  }
  return pairs;
}
