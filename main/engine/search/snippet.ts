import type { SearchHit } from '../../../app/ledger.ts';
import { fold, type Phrase, WORD_CHARACTERS, WRITTEN_WORD, wordsOf } from './words.ts';

const SNIPPET_LENGTH = 200;
const LEAD_IN = 50;
const BLOCK_LENGTH = 1500;
/** Once something is found, a passage with more of the words is sought only this much further. */
const PATIENCE = 30_000;

interface Span {
  start: number;
  end: number;
  phrase: Phrase;
}

function patternOf({ words, prefix }: Phrase): RegExp {
  const inWord = `[${WORD_CHARACTERS}]`;
  return new RegExp(`(?<!${inWord})${words.join(`[^${WORD_CHARACTERS}]+`)}${prefix ? '' : `(?!${inWord})`}`);
}

/** The stretch of `text` that holds the most phrases. Blocks overlap, so that no phrase is cut in two. */
function bestBlock(text: string, phrases: Phrase[]): [start: number, end: number] {
  const patterns = phrases.map(patternOf);
  let best = { start: 0, found: 0 };
  for (let start = 0; start < text.length && best.found < patterns.length; start += BLOCK_LENGTH) {
    if (best.found > 0 && start > best.start + PATIENCE) break;
    const block = fold(text.slice(start, start + BLOCK_LENGTH + SNIPPET_LENGTH));
    const found = patterns.filter((pattern) => pattern.test(block)).length;
    if (found > best.found) best = { start, found };
  }
  return [Math.max(0, best.start - LEAD_IN), best.start + BLOCK_LENGTH + 2 * SNIPPET_LENGTH];
}

/** The index of the first of `texts` that holds the most phrases, if any holds one. */
export function bestOf(texts: string[], phrases: Phrase[]): number | undefined {
  const patterns = phrases.map(patternOf);
  let best: { at?: number; found: number } = { found: 0 };
  for (let at = 0; at < texts.length && best.found < patterns.length; at++) {
    const text = fold(texts[at] as string);
    const found = patterns.filter((pattern) => pattern.test(text)).length;
    if (found > best.found) best = { at, found };
  }
  return best.at;
}

function spansIn(block: string, phrases: Phrase[]): Span[] {
  const written = [...block.matchAll(WRITTEN_WORD)].flatMap(({ 0: text, index }) =>
    wordsOf(text).map((word) => ({ word, start: index, end: index + text.length })),
  );
  return written.flatMap(({ start }, at) =>
    phrases.flatMap((phrase) => {
      const last = phrase.words.length - 1;
      const fits = phrase.words.every((word, step) => {
        const met = written[at + step]?.word;
        return met === word || (phrase.prefix && step === last && met?.startsWith(word));
      });
      return fits ? [{ start, end: written[at + last]?.end ?? start, phrase }] : [];
    }),
  );
}

/** A passage of `text` around the query's words, with those marked. Without any, it is the text's opening. */
export function snippetOf(text: string, phrases: Phrase[]): SearchHit['snippet'] {
  const [blockStart, blockEnd] = bestBlock(text, phrases);
  const block = text.slice(blockStart, blockEnd).replace(/\s+/g, ' ');
  const spans = spansIn(block, phrases);
  const variety = ({ start }: Span): number => {
    const near = spans.filter((span) => span.start >= start && span.end <= start + SNIPPET_LENGTH - LEAD_IN);
    return new Set(near.map(({ phrase }) => phrase)).size;
  };
  const varieties = spans.map(variety);
  const anchor = spans[varieties.indexOf(Math.max(...varieties))];

  let from = Math.max(0, (anchor?.start ?? 0) - LEAD_IN);
  const wordStart = block.indexOf(' ', from) + 1;
  if (from + blockStart > 0 && wordStart > 0 && wordStart <= (anchor?.start ?? 0)) from = wordStart;
  let to = Math.min(block.length, Math.max(from + SNIPPET_LENGTH, anchor?.end ?? 0));
  const wordEnd = block.lastIndexOf(' ', to);
  if (to < block.length && wordEnd >= Math.max(to - 30, anchor?.end ?? 0)) to = wordEnd;

  const parts: SearchHit['snippet'] = [];
  const add = (part: string, match: boolean): void => {
    // A cut may fall inside a surrogate pair.
    if (part) parts.push({ text: part.replace(/\p{Cs}/gu, ''), match });
  };
  let at = from;
  let lead = from + blockStart > 0 ? '…' : '';
  for (const { start, end } of spans) {
    if (start < at || end > to) continue;
    add(lead + block.slice(at, start), false);
    add(block.slice(start, end), true);
    [at, lead] = [end, ''];
  }
  add(lead + block.slice(at, to) + (to < block.length || blockEnd < text.length ? '…' : ''), false);
  return parts;
}
