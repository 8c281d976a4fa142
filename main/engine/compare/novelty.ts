import { crc32 } from 'node:zlib';
import { isDateWord } from '../signs/dates.ts';
import { isToken } from '../signs/query-keys.ts';

/** A longer block is prose, and is new even if each of its words is known. */
const LONGEST_LABEL = 120;
/** Fewer changing numbers are a counter, a clock or "21 to 30". */
const FIGURES_OF_A_TABLE = 4;
const LONG_TOKEN = 16;
/** Of a page with more blocks, such as a manual's index, an eighth is read. */
const MOST_BLOCKS = 3000;
const WORD = /[\p{L}\d]+/gu;
const NUMBER = /^\d+(?:st|nd|rd|th|er|am|pm|h|ms|s)?$|^[\d年月日曜火水木金土星期周一二三四五六년월일]+$/;
const DATE_OR_TIME = /\d+[-/.]\d+[-/.]\d+|\d+:\d\d(?::\d\d)?|\b[12]\d{3}\b/g;

/** A page's text, in the forms in which it can be news. */
export interface Reading {
  /** Without their numbers and dates, each as a hash. */
  blocks: number[];
  /** The same, but with the words of each short block apart: a list's heading combines a few words in many ways. */
  words: number[];
  /** The numbers that are no dates. */
  figures: string[];
}

const saysSomething = (word: string): boolean =>
  !NUMBER.test(word) && !isDateWord(word) && !(word.length >= LONG_TOKEN && isToken(word));

export function readingOf(text: readonly string[]): Reading {
  const reading: Reading = { blocks: [], words: [], figures: [] };
  const numbers: string[] = [];
  // By length, so that a block is read on every long page or on none.
  for (const block of text.length > MOST_BLOCKS ? text.filter(({ length }) => length % 8 === 0) : text) {
    const all: string[] = block.toLowerCase().match(WORD) ?? [];
    const words = all.filter(saysSomething);
    const hash = crc32(words.join(' '));
    reading.blocks.push(hash);
    if (block.length > LONGEST_LABEL) reading.words.push(hash);
    else for (const word of words) reading.words.push(crc32(word));
    if (words.length === all.length || (block.length <= LONGEST_LABEL && all.some(isDateWord))) continue;
    for (const [number] of block.replace(DATE_OR_TIME, '').matchAll(/\d+(?:[.,]\d+)?/g)) numbers.push(number);
  }
  // The days of a month, and the pages of a list, count up.
  const countsOn = (from: number): boolean => Number(numbers[from]) + 1 === Number(numbers[from + 1]);
  reading.figures = numbers.filter((_, at) => !countsOn(at) && !countsOn(at - 1));
  return reading;
}

/** All that some pages have said so far. What they share, such as a menu, is known after the first. */
export class Novelty {
  readonly #known = new Set<number>();
  #lastFigures = new Set<string>();

  /** `byWords` is for lists that combine a few choices, where neither a new heading nor a new count is news. */
  constructor(private readonly byWords: boolean) {}

  get size(): number {
    return this.#known.size;
  }

  /** Takes a page in, and returns whether it said anything new. */
  add({ blocks, words, figures }: Reading): boolean {
    const before = this.#known.size;
    for (const hash of this.byWords ? words : blocks) this.#known.add(hash);
    const changed = figures.filter((figure) => !this.#lastFigures.has(figure));
    if (!this.byWords && changed.length >= FIGURES_OF_A_TABLE) this.#known.add(crc32(figures.join(' ')));
    this.#lastFigures = new Set(figures);
    return this.#known.size > before;
  }
}
