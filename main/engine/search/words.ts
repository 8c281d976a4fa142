/** How text becomes search words. The project's index and the search in exported copies both use this. */

/** Scripts that put no spaces between words, or glue endings on. Each character is a word, and a query a phrase. */
const UNSPACED =
  '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}ーｰ]';
const EACH_UNSPACED = new RegExp(UNSPACED, 'gu');
const ONE_UNSPACED = new RegExp(`^${UNSPACED}$`, 'u');
/** Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and soft hyphens. */
const ACCENTS = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u05bf-\u05c7]|[\u064b-\u065f]|\u0640|\u00ad/g;
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  ı: 'i',
  ς: 'σ',
};
const ODD_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');
const MOST_QUERY_WORDS = 48;
const SHORTEST_PREFIX = 3;

/** The characters of words in folded text, for use in a pattern. */
export const WORD_CHARACTERS = 'a-z0-9\\u0080-\\uffff';
const WORD = new RegExp(`[${WORD_CHARACTERS}]+`, 'g');
/** A word as it stands in text that is not folded. */
export const WRITTEN_WORD = new RegExp(
  `${UNSPACED}[\\u3099\\u309aﾞﾟ]?|(?:(?!${UNSPACED})[\\p{L}\\p{N}\\p{M}\\u00ad])+`,
  'gu',
);

function foldRun(run: string): string {
  if (run === '\u00a0' || run === '\u200b') return ' ';
  return run
    .replace(/[^\p{L}\p{N}\p{M}\u00ad]/gu, ' ')
    .normalize('NFKD')
    .toLowerCase()
    .replace(ACCENTS, '')
    .replace(ODD_LETTER, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize('NFC')
    .replace(EACH_UNSPACED, ' $& ');
}

/** Text without case or accents, in which only ASCII separates words. */
export const fold = (text: string): string => text.replace(/[\u0080-\uffff]+/g, foldRun).toLowerCase();

export const wordsOf = (text: string): string[] => fold(text).match(WORD) ?? [];

export const isUnspaced = (word: string): boolean => word.length < 3 && word > '\u0dff' && ONE_UNSPACED.test(word);

/** Words that must follow one another. The last may be only the start of a word. */
export interface Phrase {
  words: string[];
  prefix: boolean;
}

/** Any text is a query. Quotes make a phrase, and the last word may be unfinished. */
export function parseQuery(query: string): Phrase[] {
  const phrases: Phrase[] = [];
  let room = MOST_QUERY_WORDS;
  const typed = query.slice(0, 1000).trim();
  for (const { 0: part, 1: quoted, index } of typed.matchAll(/["“]([^"”]*)["”]|[^\s"“”]+/g)) {
    const words = wordsOf(part).slice(0, room);
    const isLast = quoted === undefined && index + part.length === typed.length;
    room -= words.length;
    if (words.length > 0) phrases.push({ words, prefix: isLast && (words.at(-1) ?? '').length >= SHORTEST_PREFIX });
  }
  return phrases;
}
