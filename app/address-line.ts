import { parseTyped } from './addresses.ts';

const SCHEME = /^[a-z]+:\/\//i;
const FILE_NAME =
  /\.(?:html?|php|aspx?|pdf|docx?|xlsx?|pptx?|odt|txt|csv|md|js|css|json|xml|zip|gz|png|jpe?g|gif|svg|mp[34]|mov)$/i;
const MARKED_UP = /\]\((https?:\/\/(?:[^\s()]|\([^\s()]*\))+)[\s)]|\bhref="(https?:\/\/[^"]+)"/gi;
/** What people put between an address and its title. */
const TITLE_BREAK = /\t|\s[-–—|]\s|^\||\|$/;
const CELL_BREAK = /[,;]\s|["<>“”]/;
const PLAIN_WORDS = /^\p{L}[^/?=&_%]*$/u;
/** How much of the text on each side of a separator decides what it is. */
const CONTEXT = 300;

/** Whether a word among others is an address. Without a scheme it has to look like one, as any word can name a host. */
export function looksLikeAddress(word: string): boolean {
  if (SCHEME.test(word)) return true;
  const hostname = /\s/.test(word) ? undefined : parseTyped(word)?.url.hostname;
  if (!hostname) return false;
  if (/^localhost$|^\[|^[\d.]+$/.test(hostname) || /^[a-z][\w-]*:\d+(?:\/|$)|^[a-z][a-z\d-]*\//.test(word)) return true;
  return /\.[a-z][a-z\d-]+\.?$/.test(hostname) && (word.includes('/') || !FILE_NAME.test(word));
}

/** Commas, semicolons and bars are legal in an address, so one ends it only where it plainly does. */
function endsAddress(before: string, after: string, isTitleLikely: boolean): boolean {
  const [site = ''] = /^(?:\w+:\/\/)?[^/]*/.exec(before) ?? [];
  if (site === before) return !before.includes(':') || !/^[^/]*@/.test(after);
  if (after.startsWith(`${site}/`)) return true;
  const isWords = PLAIN_WORDS.test(after) && !FILE_NAME.test(after);
  if (before.includes('?')) return isWords && isTitleLikely;
  if (SCHEME.test(after) || after.startsWith('www.')) return true;
  if (before.endsWith('/') || FILE_NAME.test(before)) return !after.includes('=');
  if (/^[\w.-]+\.[a-z]{2,}\//.test(after)) return true;
  return isWords && (isTitleLikely || !/^[a-z]/.test(after));
}

function partsOf(word: string, isTitleLikely: boolean): string[] {
  const parts: string[] = [];
  let start = 0;
  for (const { index } of word.matchAll(/[,;|]/g)) {
    const before = word.slice(start, Math.min(index, start + CONTEXT));
    if (!endsAddress(before, word.slice(index + 1, index + CONTEXT), isTitleLikely)) continue;
    parts.push(word.slice(start, index));
    start = index + 1;
  }
  return [...parts, word.slice(start)];
}

/** Drops the brackets and the punctuation of the sentence around an address. */
function bare(word: string): string {
  const inner = word.replace(/^[(['‘]{1,3}(?=[a-z][\w.-]*(?:\.|:\/\/))/i, '');
  const text = inner === word ? word : inner.replace(/[)\]'’][.,;:]?$/, '');
  return text.replace(/[,;:]$|(?<=\/|\.html?)\.$/, '');
}

function wordsOf(cell: string, hasTitles: boolean): string[] {
  const words = cell.trim().split(/\s+/);
  const parts = words.flatMap((word, at) => partsOf(word, hasTitles || at < words.length - 1));
  const [first = '', ...rest] = parts;
  const isNameWithSpaces =
    parts.length === words.length &&
    /[^/]\/[^/?#]+$/.test(first) &&
    !FILE_NAME.test(first) &&
    FILE_NAME.test(rest.at(-1) ?? '') &&
    !rest.some(looksLikeAddress);
  return isNameWithSpaces ? [cell.trim()] : parts.map(bare).filter(Boolean);
}

/** Whether a line may be `address,title`. A list where every line may be so is read so. */
export const mayHaveTitle = (line: string): boolean => /[,;|]\p{L}[^/?=&_%,;|]*$/u.test(line);

/** The addresses on one line of a list, without the bullets, titles and remarks around them. */
export function addressesOnLine(line: string, hasTitles = false): string[] {
  const linked = [...line.matchAll(MARKED_UP)].map(([, url, href = '']) => url ?? href.replaceAll('&amp;', '&'));
  if (linked.length > 0) return linked;
  const text = line
    .trim()
    .replace(/\s#\s.*/, '')
    .replace(/^[-*•]\s|^\d+[.)]\s/, '');
  const cells = text
    .split(TITLE_BREAK)
    .flatMap((part) => part.split(CELL_BREAK))
    .map((cell) => wordsOf(cell, hasTitles));
  const words = cells.flat();
  const isAddress = (word: string): boolean => looksLikeAddress(word.replace(/\s.*/, ''));
  const withScheme = words.filter((word) => SCHEME.test(word));

  // A title can be a name such as "Example.com", so a bare host counts only where nothing says more.
  const isPlain = (word: string): boolean => isAddress(word) && !/^\p{Lu}/u.test(word);
  if (words.every(isPlain) && (withScheme.length === 0 || !TITLE_BREAK.test(text))) return words;
  if (withScheme.length > 0) return withScheme;
  if (words.every(isAddress) && !TITLE_BREAK.test(text)) return words;
  const likely = words.filter((word) => isAddress(word) && /^www\.|\..*\//.test(word));
  if (likely.length > 0) return likely;
  const ends = cells.flatMap((cell) => (/[,;|:]/.test(text) ? cell : cell.slice(0, 1))).filter(isAddress);
  return ends.some(isPlain) ? ends.filter(isPlain) : ends.slice(0, 1);
}
