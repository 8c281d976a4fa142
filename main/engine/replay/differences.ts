import type { ProofFault } from '../../../app/ledger.ts';
import type { Snapshot } from '../render/visit.ts';
import { wordsOf } from '../search/words.ts';
import { keyOf } from './format.ts';

export type Opening = Pick<Snapshot, 'sight' | 'loads' | 'failedFiles'>;

/** What a page lacks when it is opened from the folder, beside what it showed at its own address. */
export interface Difference {
  lacks: ProofFault['lacks'];
  /** Most of what it had to say is gone. */
  isDestroyed: boolean;
}

/** A few words may change by themselves: a greeting, a date, the slide that is on show. */
const TOLERATED = { words: 7, share: 0.2 };

function lostWords(live: string, copy: string): { lost: number; all: number } {
  const wordsIn = (text: string): string[] => wordsOf(text).filter((word) => !/^\d+$/.test(word));
  const left = new Map<string, number>();
  for (const word of wordsIn(copy)) left.set(word, (left.get(word) ?? 0) + 1);
  const all = wordsIn(live);
  const isLost = (word: string): boolean => (left.set(word, (left.get(word) ?? 0) - 1).get(word) as number) < 0;
  return { lost: all.filter(isLost).length, all: all.length };
}

export const readAlike = (one: Opening, other: Opening): boolean =>
  lostWords(one.sight.text, other.sight.text).lost + lostWords(other.sight.text, one.sight.text).lost === 0;

const fileName = (address: string): string => new URL(address).pathname.replace(/.*\//, '');

/** Undefined if the copy shows all that the live page did. What failed there too is not held against it. */
export function differenceOf(live: Opening, copy: Opening): Difference | undefined {
  const { lost, all } = lostWords(live.sight.text, copy.sight.text);
  const keyNow = (url: string): string => keyOf(new URL(url), Date.now());
  const loaded = live.loads.filter(({ ok, use }) => ok && use !== 'page');
  const [keys, names] = [
    new Set(loaded.map(({ url }) => keyNow(url))),
    new Set(loaded.map(({ url }) => fileName(url))),
  ];
  const lacking = [...copy.sight.missed, ...copy.loads].map(({ url }) => keyNow(url)).filter((key) => keys.has(key));
  // Where replay runs it mends such a load a moment later, and says itself what it lacks.
  const failed = copy.sight.isReplayed ? [] : copy.failedFiles.filter((file) => names.has(fileName(file)));
  const lacks = {
    words: lost > TOLERATED.words || lost > TOLERATED.share * all ? lost : 0,
    pictures: Math.max(0, live.sight.pictures - copy.sight.pictures),
    loads: new Set([...lacking, ...failed]).size,
    // The wording of one error differs between a file and a site.
    errors: Math.max(0, copy.sight.errors.length - live.sight.errors.length),
  };
  return Object.values(lacks).some(Boolean) ? { lacks, isDestroyed: lost > all / 2 } : undefined;
}
