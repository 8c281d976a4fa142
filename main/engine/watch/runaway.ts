import type { Address } from '../../../app/rules/url-key.ts';
import { isToken } from '../signs/query-keys.ts';
import { appearance } from '../signs/substance.ts';
import { narrowed, type Placing, placeOf } from './sections.ts';

/** A section is first read at this many pages, and again each time it has doubled. */
const FIRST_LOOK = 40;
/** A look reads this many pages, and the section is a runaway if nearly all the later half say nothing new. */
const LOOK_PAGES = 40;
const STALE_PAGES = 17;
const NEW_WORDS_OF_A_STALE_PAGE = 2;
/** Facets give many addresses from few choices. Real pages each bring a name or an id of their own. */
const ADDRESSES_PER_CHOICE = 3;
/** A section that counts up or draws lots in one field is read from this size on, and its numbers are no news. */
const LONG_SERIES = 200;
const MOST_SECTIONS = 5000;
const MOST_REMEMBERED = 200_000;
const MOST_BYTES_READ = 512 * 1024;

export interface Runaway {
  /** A `-` filter that skips the section. */
  filter: string;
  pages: number;
  example: string;
}

interface Section {
  pages: number;
  choices: Set<string>;
  combinations: Set<string>;
  shared: string[];
  nextLook: number;
  looked: number;
  stale: number;
  vocabulary: Set<string>;
  found?: Omit<Runaway, 'pages'>;
}

/** Notices calendars and facets, which keep producing pages that say nothing new. It only reports; it drops nothing. */
export class RunawayWatch {
  readonly #sections = new Map<string, Section>();
  #remembered = 0;

  /** Takes each saved page. Answers when its section proves a runaway, and again as the section grows. */
  observe(address: Address, body: Buffer): Runaway | undefined {
    const url = new URL(address);
    const placing = placeOf(url);
    if (!placing) return undefined;
    const section = this.#sectionOf(placing);
    section.pages++;
    if (section.found) return section.pages % 10 === 0 ? { ...section.found, pages: section.pages } : undefined;

    section.shared = section.shared.filter((choice) => placing.choices.includes(choice));
    for (const choice of placing.choices) this.#remember(section.choices, choice);
    this.#remember(section.combinations, placing.choices.join('&'));
    const multiplies =
      placing.kind === 'calendar' || section.combinations.size >= ADDRESSES_PER_CHOICE * section.choices.size;
    const isSeries = !multiplies && section.pages >= LONG_SERIES && placing.isNameless === true;
    if (section.pages < section.nextLook || !(multiplies || isSeries)) return undefined;
    if (!this.#look(section, body, isSeries || placing.kind === 'calendar')) return undefined;

    section.found = { filter: `-${narrowed(placing, section.shared, url)}`, example: address };
    return { ...section.found, pages: section.pages };
  }

  #sectionOf({ glob, choices }: Placing): Section {
    if (this.#sections.size >= MOST_SECTIONS || this.#remembered >= MOST_REMEMBERED) this.#makeRoom();
    const section = this.#sections.get(glob) ?? {
      pages: 0,
      choices: new Set(),
      combinations: new Set(),
      shared: choices,
      nextLook: FIRST_LOOK,
      looked: 0,
      stale: 0,
      vocabulary: new Set(),
    };
    this.#sections.set(glob, section);
    return section;
  }

  /** Keeps the counts of the largest sections, and lets them learn the rest afresh. */
  #makeRoom(): void {
    const bySize = [...this.#sections].sort(([, a], [, b]) => b.pages - a.pages);
    for (const [glob] of bySize.slice(MOST_SECTIONS / 2)) this.#sections.delete(glob);
    if (this.#remembered < MOST_REMEMBERED) return;
    for (const { choices, combinations, vocabulary } of this.#sections.values()) {
      for (const set of [choices, combinations, vocabulary]) set.clear();
    }
    this.#remembered = 0;
  }

  /** Returns whether the item was new. */
  #remember(set: Set<string>, item: string): boolean {
    if (set.has(item)) return false;
    set.add(item);
    this.#remembered++;
    return true;
  }

  /** Reads one more page of the section, and returns whether that settles it as a runaway. */
  #look(section: Section, body: Buffer, ignoresNumbers: boolean): boolean {
    const { text, embeds } = appearance(body.toString('utf8', 0, MOST_BYTES_READ));
    const words = text.join(' ').match(ignoresNumbers ? /\p{L}+/gu : /[\p{L}\d]+/gu) ?? [];
    // Each is copied, as a slice would keep its whole page alive.
    const countNew = (items: string[]): number =>
      items.filter(
        (item) => !section.vocabulary.has(item) && this.#remember(section.vocabulary, Buffer.from(item).toString()),
      ).length;
    const newWords = countNew(words.filter((word) => !isToken(word)));
    const newPictures = countNew(embeds);

    section.looked++;
    if (section.looked > LOOK_PAGES / 2 && newWords <= NEW_WORDS_OF_A_STALE_PAGE && newPictures === 0) section.stale++;
    if (section.looked < LOOK_PAGES) return false;
    const isRunaway = section.stale >= STALE_PAGES;
    Object.assign(section, { looked: 0, stale: 0, nextLook: section.pages * 2 });
    return isRunaway;
  }
}
