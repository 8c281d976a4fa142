import { Novelty, type Reading } from '../compare/novelty.ts';
import type { Digest } from '../store/originals.ts';

/** A family is read from this size on, which the numbered chapters of a manual seldom reach. */
const FIRST_READ = 32;
/** Each unread page of facets has dozens of links that would all be followed. */
const FIRST_READ_OF_FACETS = 8;
/** After this many pages in a row without new text, a link into the family promises nothing. */
const DULL_RUN = 10;
/** After this many in a row with neither new text nor a promising link, it is stopped. */
const BARREN_RUN = 100;
/** Facets give many addresses from few choices. Real pages each bring a name or an id of their own. */
const ADDRESSES_PER_CHOICE = 3;
const SAME_SIZE_WITHIN = 24;
const MOST_PASSED_UNREAD = 50;
const MOST_REMEMBERED = 50_000;

/** How the pages of one family have turned out so far. */
export class Family {
  #pages = 0;
  #withNews = 0;
  #nextRead: number;
  #dullRun = 0;
  #barrenRun = 0;
  #lastFile?: Pick<Digest, 'size' | 'checksum'>;
  #novelty?: Novelty;
  readonly #choices = new Set<string>();

  constructor(
    readonly name: string,
    readonly isFacets: boolean,
    public isStopped: boolean,
  ) {
    this.#nextRead = isFacets ? FIRST_READ_OF_FACETS : FIRST_READ;
  }

  /** A family that keeps giving is only sampled, so that a large site is not read page by page. */
  get isDue(): boolean {
    return this.isStopped || this.#pages >= Math.max(this.#nextRead, this.#choices.size);
  }

  get isDull(): boolean {
    return this.isStopped || this.#dullRun >= DULL_RUN;
  }

  get isBarren(): boolean {
    return this.#barrenRun >= BARREN_RUN && (!this.isFacets || this.#multiplies);
  }

  get hasRead(): boolean {
    return this.#novelty !== undefined;
  }

  get #multiplies(): boolean {
    return this.#pages >= ADDRESSES_PER_CHOICE * this.#choices.size;
  }

  count(choices: readonly string[]): void {
    this.#pages++;
    if (this.isFacets && this.#choices.size < MOST_REMEMBERED) for (const choice of choices) this.#choices.add(choice);
  }

  /** Whether an address only combines anew what the family's pages have chosen before. */
  recombines(choices: readonly string[]): boolean {
    return (
      (this.isStopped || this.#multiplies || choices.length > 2) && choices.every((choice) => this.#choices.has(choice))
    );
  }

  /** Returns whether the text was news here. */
  read(reading: Reading): boolean {
    if (!this.#novelty || this.#novelty.size > MOST_REMEMBERED) this.#novelty = new Novelty(this.isFacets);
    return this.#novelty.add(reading);
  }

  /** Returns whether a file is news. A counter's picture never changes, and an empty month's export only in its dates. */
  weigh(file: Pick<Digest, 'size' | 'checksum'>, isExport: boolean): boolean {
    const last = this.#lastFile;
    this.#lastFile = file;
    return !last || (isExport ? Math.abs(file.size - last.size) > SAME_SIZE_WITHIN : file.checksum !== last.checksum);
  }

  recordDeadEnd(): void {
    this.#dullRun++;
  }

  record(hasNews: boolean, leadsOn: boolean): void {
    this.#dullRun = hasNews ? 0 : this.#dullRun + 1;
    this.#barrenRun = hasNews || leadsOn ? 0 : this.#barrenRun + 1;
    if (!hasNews) return;
    this.#nextRead = this.#pages + Math.min(MOST_PASSED_UNREAD, Math.floor(++this.#withNews / 4));
    // What a fruitful family has said is not worth its memory.
    if (this.#withNews % 64 === 0 && (this.#novelty?.size ?? 0) > MOST_REMEMBERED / 10) this.#novelty = undefined;
  }
}
