import { hrefBetween } from '../mirror/names.ts';
import { type Catalogue, DELIVER, type Listing, PAGES_PER_PIECE } from './page/pieces.ts';
import { PostingsTable } from './postings.ts';
import type { Scratch } from './scratch.ts';

/** Every word is indexed, but only this much of a page's text is kept for snippets. */
const SNIPPET_SOURCE = 4000;
const PIECE_CHARACTERS = 100_000;

type Put = (name: string, script: string) => Promise<void>;

/** Builds the index that an exported copy searches, as the scripts that page/pieces.ts describes. */
export class SearchPieces {
  readonly #put: Put;
  readonly #postings: PostingsTable;
  readonly #lengths: number[] = [];
  #listings: Listing[] = [];
  #pagePieces = 0;

  constructor(scratch: Scratch, put: Put) {
    this.#postings = new PostingsTable(scratch);
    this.#put = put;
  }

  async add(path: string, title: string, text: string): Promise<void> {
    for (const field of [title, text]) this.#lengths.push(this.#postings.add(this.#lengths.length, field));
    this.#listings.push([hrefBetween('index.html', path), title, text.slice(0, SNIPPET_SOURCE)]);
    if (this.#listings.length === PAGES_PER_PIECE) await this.#putListings();
  }

  async finish(): Promise<void> {
    if (this.#listings.length > 0) await this.#putListings();
    const catalogue: Catalogue = { firstTerms: [], lengths: this.#lengths };
    let lines: string[] = [];
    let characters = 0;
    const putTerms = (): Promise<void> =>
      this.#deliver(`terms-${catalogue.firstTerms.length - 1}`, `[${lines.join(',\n')}]`);

    for (const [term, numbers] of this.#postings.sorted()) {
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

  #putListings(): Promise<void> {
    const json = JSON.stringify(this.#listings);
    this.#listings = [];
    return this.#deliver(`pages-${this.#pagePieces++}`, json);
  }

  #deliver(name: string, json: string): Promise<void> {
    return this.#put(name, `${DELIVER}("${name}",${json});\n`);
  }
}
