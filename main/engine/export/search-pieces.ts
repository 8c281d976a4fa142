import { hrefBetween } from '../mirror/names.ts';
import { wordsOf } from '../search/words.ts';
import { type Catalogue, DELIVER, type Listing, PAGES_PER_PIECE, pairsOf } from './page/pieces.ts';
import type { Scratch } from './scratch.ts';

/** Every word is indexed, but only this much of a page's text is kept for snippets. */
const SNIPPET_SOURCE = 6000;
const PIECE_CHARACTERS = 100_000;
const LONGEST_TERM = 64;
/** Beyond these, what has been gathered moves to the scratch database. */
const MOST_NUMBERS_HELD = 3_000_000;
const MOST_TERMS_HELD = 200_000;

type Put = (name: string, script: string) => Promise<void>;

/** Builds the index that an exported copy searches, as the scripts that page/pieces.ts describes. */
export class SearchPieces {
  readonly #scratch: Scratch;
  readonly #put: Put;
  readonly #postings = new Map<string, number[]>();
  #numbersHeld = 0;
  readonly #lengths: number[] = [];
  #listings: Listing[] = [];
  #pagePieces = 0;

  constructor(scratch: Scratch, put: Put) {
    this.#scratch = scratch;
    this.#put = put;
    scratch.run('CREATE TABLE postings (term TEXT, numbers TEXT)');
  }

  async add(path: string, title: string, text: string): Promise<void> {
    this.#index(title);
    this.#index(text);
    if (this.#numbersHeld > MOST_NUMBERS_HELD || this.#postings.size > MOST_TERMS_HELD) this.#spill();
    this.#listings.push([hrefBetween('index.html', path), title, text.slice(0, SNIPPET_SOURCE)]);
    if (this.#listings.length === PAGES_PER_PIECE) await this.#putListings();
  }

  async finish(): Promise<void> {
    if (this.#listings.length > 0) await this.#putListings();
    this.#spill();
    const catalogue: Catalogue = { firstTerms: [], lengths: this.#lengths };
    let lines: string[] = [];
    let characters = 0;
    const putTerms = (): Promise<void> =>
      this.#deliver(`terms-${catalogue.firstTerms.length - 1}`, `[${lines.join(',\n')}]`);

    const sorted = 'SELECT term, group_concat(numbers) FROM postings GROUP BY term ORDER BY term';
    for (const [term, numbers] of this.#scratch.rows<[string, string]>(sorted)) {
      if (characters >= PIECE_CHARACTERS) {
        await putTerms();
        [lines, characters] = [[], 0];
      }
      if (lines.length === 0) catalogue.firstTerms.push(term);
      lines.push(`[${JSON.stringify(term)},[${numbers}]]`);
      characters += term.length + numbers.length;
    }
    if (lines.length > 0) await putTerms();
    await this.#deliver('catalogue', JSON.stringify(catalogue));
  }

  #index(text: string): void {
    const words = wordsOf(text);
    const field = this.#lengths.push(words.length) - 1;
    for (const term of words) this.#count(term, field);
    for (const term of pairsOf(words)) this.#count(term, field);
  }

  #count(term: string, field: number): void {
    const numbers = this.#postings.get(term);
    if (numbers?.[numbers.length - 2] === field) {
      (numbers[numbers.length - 1] as number)++;
      return;
    }
    this.#numbersHeld += 2;
    if (numbers) numbers.push(field, 1);
    // The term is copied, as a slice would keep its whole page alive.
    else if (term.length <= LONGEST_TERM) this.#postings.set(Buffer.from(term).toString(), [field, 1]);
  }

  #spill(): void {
    for (const [term, numbers] of this.#postings)
      this.#scratch.run('INSERT INTO postings VALUES (?, ?)', term, numbers.join());
    this.#postings.clear();
    this.#numbersHeld = 0;
  }

  #putListings(): Promise<void> {
    const json = JSON.stringify(this.#listings);
    this.#listings = [];
    return this.#deliver(`pages-${this.#pagePieces++}`, json);
  }

  #deliver(name: string, json: string): Promise<void> {
    return this.#put(name, `${DELIVER}("${name}",${json});\n`);
  }
}
