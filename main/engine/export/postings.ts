import { fold, isUnspaced, wordsOf } from '../search/words.ts';
import type { Scratch } from './scratch.ts';

const LONGEST_TERM_BYTES = 128;
/** Beyond these, what has been gathered moves to the scratch database. */
const MOST_TERMS = 2 ** 17;
const MOST_POSTINGS = 2 ** 20;
/** A slot holds a term's two hashes, its latest posting and that posting's field. */
const SLOT = 4;
const SLOTS_MASK = 2 * MOST_TERMS * SLOT - 1;

const IN_WORD = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte > 127 ? 1 : wordsOf(String.fromCharCode(byte)).length,
);

/**
 * Counts the terms in each field: its `wordsOf`, and their `pairsOf`. A site has tens of millions of words, so they
 * are known by 64 bits of hash, in typed arrays. Cutting each out for a `Map` takes several times as long.
 */
export class PostingsTable {
  readonly #scratch: Scratch;
  #terms: string[] = [];
  readonly #slots = new Int32Array(SLOTS_MASK + 1);
  /** For each posting: its field, its count, and its term's place in `#terms`. */
  readonly #postings = new Int32Array(3 * (MOST_POSTINGS + 1));
  readonly #byTerm = new Int32Array(2 * MOST_POSTINGS);
  #last = 0;
  #bytes = Buffer.alloc(0);

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
    scratch.run('CREATE TABLE postings (term TEXT, numbers TEXT)');
  }

  /** Returns the number of words. */
  add(field: number, written: string): number {
    const text = fold(written);
    if (this.#bytes.length <= 3 * text.length) this.#bytes = Buffer.allocUnsafe(3 * text.length + 1);
    const bytes = this.#bytes;
    const length = bytes.write(text);
    bytes[length] = 0;
    let words = 0;
    let previous = '';
    for (let at = 0; at < length; at++) {
      if (!IN_WORD[bytes[at] as number]) continue;
      const start = at;
      at = this.#note(field, bytes, start);
      words++;
      const short = (bytes[start] as number) > 127 && at - start <= 4 ? bytes.toString('utf8', start, at) : '';
      const character = short && isUnspaced(short) ? short : '';
      if (previous && character) this.#note(field, Buffer.from(`${previous}${character} `), 0);
      previous = character;
    }
    return words;
  }

  /** Each term in order, with its fields and counts as a list for JSON. A field may come up twice. */
  sorted(): Iterable<[term: string, numbers: string]> {
    this.#spill();
    return this.#scratch.rows('SELECT term, group_concat(numbers) FROM postings GROUP BY term ORDER BY term');
  }

  /** Counts the word at `start`, and returns where it ends. */
  #note(field: number, bytes: Buffer, start: number): number {
    let first = 0;
    let second = 0;
    let end = start;
    for (let byte = bytes[end] as number; IN_WORD[byte]; byte = bytes[++end] as number) {
      first = Math.imul(first ^ byte, 0x01000193);
      second = Math.imul(second ^ (second >>> 15) ^ byte, 0x5bd1e995);
    }
    if (end - start > LONGEST_TERM_BYTES) return end;
    if (this.#last === 3 * MOST_POSTINGS || this.#terms.length === MOST_TERMS) this.#spill();

    const slots = this.#slots;
    const postings = this.#postings;
    let slot = (second >>> 10) & (SLOTS_MASK + 1 - SLOT);
    while (slots[slot + 2] && (slots[slot] !== first || slots[slot + 1] !== second)) slot = (slot + SLOT) & SLOTS_MASK;
    const latest = slots[slot + 2] as number;
    if (latest && slots[slot + 3] === field) {
      (postings[latest + 1] as number)++;
      return end;
    }
    const term = latest ? (postings[latest + 2] as number) : this.#terms.push(bytes.toString('utf8', start, end)) - 1;
    this.#last += 3;
    const place = this.#last;
    postings[place] = field;
    postings[place + 1] = 1;
    postings[place + 2] = term;
    slots[slot] = first;
    slots[slot + 1] = second;
    slots[slot + 2] = place;
    slots[slot + 3] = field;
    return end;
  }

  #spill(): void {
    const postings = this.#postings;
    // A counting sort by term: following a chain of postings would wait on memory at each step.
    const ends = new Int32Array(this.#terms.length + 1);
    for (let at = 3; at <= this.#last; at += 3) (ends[(postings[at + 2] as number) + 1] as number) += 2;
    for (let term = 1; term < ends.length; term++) (ends[term] as number) += ends[term - 1] as number;
    const numbers = this.#byTerm;
    for (let at = 3; at <= this.#last; at += 3) {
      const term = postings[at + 2] as number;
      const place = ends[term] as number;
      numbers[place] = postings[at] as number;
      numbers[place + 1] = postings[at + 1] as number;
      ends[term] = place + 2;
    }
    this.#terms.forEach((term, at) => {
      const list: number[] = [];
      for (let next = at ? (ends[at - 1] as number) : 0; next < (ends[at] as number); next++)
        list.push(numbers[next] as number);
      this.#scratch.run('INSERT INTO postings VALUES (?, ?)', term, JSON.stringify(list).slice(1, -1));
    });
    this.#terms = [];
    this.#slots.fill(0);
    this.#last = 0;
  }
}
