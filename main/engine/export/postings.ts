import { fold, isUnspaced } from '../search/words.ts';
import type { Scratch } from './scratch.ts';

const LONGEST_TERM = 64;
/** Beyond these, what has been gathered moves to the scratch database. */
const MOST_TERMS = 2 ** 17;
const MOST_POSTINGS = 2 ** 21;
const SLOT_MASK = 4 * MOST_TERMS - 1;
const HASH_PRIME = 0x01000193;

/** `WORD_CHARACTERS` as a test of one code unit. */
const inWord = (code: number): boolean => (code >= 97 ? code <= 122 || code >= 128 : code >= 48 && code <= 57);

/**
 * Counts the terms in each field: its `wordsOf`, and their `pairsOf`. A site has tens of millions of words, so they
 * are looked up where they stand, in typed arrays. Cutting each out for a `Map` takes four times as long.
 */
export class PostingsTable {
  readonly #scratch: Scratch;
  /** Terms and postings are numbered from 1, so that 0 means none. */
  #terms: string[] = [''];
  readonly #slots = new Int32Array(SLOT_MASK + 1);
  readonly #latest = new Int32Array(MOST_TERMS + 1);
  /** For each posting: its field, its count, and the same term's posting before it. */
  readonly #postings = new Int32Array(3 * (MOST_POSTINGS + 1));
  #count = 0;

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
    scratch.run('CREATE TABLE postings (term TEXT, numbers TEXT)');
  }

  /** Returns the number of words. */
  add(field: number, written: string): number {
    // Nothing is appended to end the last word: V8 may move a concatenation into the loop, and copy the page each turn.
    const text = fold(written);
    let words = 0;
    let previous = '';
    for (let at = 0, start = 0, hash = 0; at <= text.length; at++) {
      const code = at < text.length ? text.charCodeAt(at) : 0;
      if (inWord(code)) {
        hash = Math.imul(hash ^ code, HASH_PRIME);
        continue;
      }
      if (at > start) {
        words++;
        if (at - start <= LONGEST_TERM) this.#note(field, text, start, at, hash);
        const character =
          text.charCodeAt(start) > 127 && isUnspaced(text.slice(start, at)) ? text.slice(start, at) : '';
        if (previous && character) this.#notePair(field, previous + character);
        previous = character;
      }
      start = at + 1;
      hash = 0;
    }
    return words;
  }

  /** Each term in order, with its fields and counts as a list for JSON. A field may come up twice. */
  sorted(): Iterable<[term: string, numbers: string]> {
    this.#spill();
    return this.#scratch.rows('SELECT term, group_concat(numbers) FROM postings GROUP BY term ORDER BY term');
  }

  #notePair(field: number, pair: string): void {
    let hash = 0;
    for (let at = 0; at < pair.length; at++) hash = Math.imul(hash ^ pair.charCodeAt(at), HASH_PRIME);
    this.#note(field, pair, 0, pair.length, hash);
  }

  #note(field: number, text: string, start: number, end: number, hash: number): void {
    if (this.#count === MOST_POSTINGS || this.#terms.length > MOST_TERMS) this.#spill();
    const term = this.#termAt(text, start, end, hash);
    const postings = this.#postings;
    const latest = this.#latest[term] as number;
    if (latest && postings[3 * latest] === field) {
      (postings[3 * latest + 1] as number)++;
      return;
    }
    const posting = ++this.#count;
    postings[3 * posting] = field;
    postings[3 * posting + 1] = 1;
    postings[3 * posting + 2] = latest;
    this.#latest[term] = posting;
  }

  #termAt(text: string, start: number, end: number, hash: number): number {
    for (let slot = (hash ^ (hash >>> 13)) & SLOT_MASK; ; slot = (slot + 1) & SLOT_MASK) {
      const known = this.#slots[slot] as number;
      if (!known) {
        this.#slots[slot] = this.#terms.length;
        // The term is copied, as a slice would keep its whole page alive.
        return this.#terms.push(Buffer.from(text.slice(start, end)).toString()) - 1;
      }
      const term = this.#terms[known] as string;
      if (term.length !== end - start) continue;
      let same = 0;
      while (same < term.length && term.charCodeAt(same) === text.charCodeAt(start + same)) same++;
      if (same === term.length) return known;
    }
  }

  #spill(): void {
    const postings = this.#postings;
    for (let term = 1; term < this.#terms.length; term++) {
      const numbers: number[] = [];
      for (let at = 3 * (this.#latest[term] as number); at; at = 3 * (postings[at + 2] as number)) {
        numbers.push(postings[at] as number, postings[at + 1] as number);
      }
      this.#scratch.run(
        'INSERT INTO postings VALUES (?, ?)',
        this.#terms[term] as string,
        JSON.stringify(numbers).slice(1, -1),
      );
    }
    this.#terms = [''];
    this.#slots.fill(0);
    this.#latest.fill(0);
    this.#count = 0;
  }
}
