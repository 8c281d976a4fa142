import MiniSearch, { type AsPlainObject } from 'minisearch';
import type { Phrase } from '../../search/words.ts';
import {
  type Catalogue,
  DELIVER,
  type Listing,
  PAGES_PER_PIECE,
  type Postings,
  pairsOf,
  SEARCH_FOLDER,
} from './pieces.ts';

const FIELDS = ['title', 'text'];
/** An unfinished word stands for at most the terms of this many pieces. */
const MOST_PIECES_OF_A_PREFIX = 8;

let folder = SEARCH_FOLDER;

/** For a page that is not beside the index's folder. */
export function readPiecesFrom(address: string): void {
  folder = address;
}

const pieces = new Map<string, Promise<unknown>>();
const awaited = new Map<string, (data: unknown) => void>();
Object.assign(globalThis, { [DELIVER]: (name: string, data: unknown) => awaited.get(name)?.(data) });

function load<Data>(name: string): Promise<Data> {
  const piece =
    pieces.get(name) ??
    new Promise((resolve, reject) => {
      awaited.set(name, resolve);
      const script = document.createElement('script');
      script.src = `${folder}/${name}.js`;
      // A piece that is whole has delivered by the time it has loaded.
      script.onload = script.onerror = () => reject(new Error(`${SEARCH_FOLDER}/${name}.js is missing or damaged`));
      document.head.append(script);
    });
  pieces.set(name, piece);
  return piece as Promise<Data>;
}

async function postingsOf(term: string, prefix: boolean, { firstTerms }: Catalogue): Promise<Postings[]> {
  const fits = (other: string): boolean => (prefix ? other.startsWith(term) : other === term);
  const numbers = [...firstTerms.keys()].filter((at) => {
    const [first = '', next] = [firstTerms[at], firstTerms[at + 1]];
    return fits(first) || (first < term && (next === undefined || term < next));
  });
  const loaded = await Promise.all(
    numbers.slice(0, MOST_PIECES_OF_A_PREFIX).map((at) => load<Postings[]>(`terms-${at}`)),
  );
  const found = loaded.flat().filter(([other]) => fits(other));
  // All the longer words count as one. Scoring each apart is slow, and favours pages that are lists of words.
  const longer = found.flatMap(([other, numbers]) => (other === term ? [] : numbers));
  return [...found.filter(([other]) => other === term), [`${term}*`, longer]];
}

/** The part of the index that `postings` cover, as MiniSearch reads it. */
function partialIndex(postings: Postings[], { lengths }: Catalogue): AsPlainObject {
  const documentCount = lengths.length / 2;
  const documentIds: AsPlainObject['documentIds'] = {};
  const fieldLength: AsPlainObject['fieldLength'] = {};
  const index = postings.map(([term, numbers]): AsPlainObject['index'][number] => {
    const fields: AsPlainObject['index'][number][1] = {};
    for (let at = 0; at < numbers.length; at += 2) {
      const field = numbers[at] as number;
      const page = field >> 1;
      const counts = fields[field & 1] ?? {};
      counts[page] = (counts[page] ?? 0) + (numbers[at + 1] as number);
      fields[field & 1] = counts;
      documentIds[page] = page;
      fieldLength[page] ??= lengths.slice(2 * page, 2 * page + 2);
    }
    return [term, fields];
  });
  const averageFieldLength = FIELDS.map(
    (_, field) => lengths.reduce((sum, length, at) => sum + (at % 2 === field ? length : 0), 0) / documentCount,
  );
  const fixed = { fieldIds: { title: 0, text: 1 }, storedFields: {}, serializationVersion: 2 };
  return { ...fixed, documentCount, nextId: documentCount, documentIds, fieldLength, averageFieldLength, index };
}

/** The numbers of the pages that hold every word, best first. Those with every word in their title lead. */
export async function find(phrases: Phrase[]): Promise<number[]> {
  const catalogue = await load<Catalogue>('catalogue');
  const terms = [...new Set(phrases.flatMap(({ words }) => [...words, ...pairsOf(words)]))];
  const last = phrases.at(-1);
  const prefix = (term: string): boolean => !!last?.prefix && term === last.words.at(-1);
  const postings = await Promise.all(terms.map((term) => postingsOf(term, prefix(term), catalogue)));
  const index = MiniSearch.loadJS(partialIndex(postings.flat(), catalogue), {
    fields: FIELDS,
    searchOptions: {
      tokenize: () => terms,
      processTerm: (term) => term,
      combineWith: 'AND',
      prefix,
      boost: { title: 4 },
    },
  });
  const search = (fields: string[]): number[] => index.search('', { fields }).map(({ id }) => id);
  return [...new Set([...search(['title']), ...search(FIELDS)])];
}

export async function listingOf(page: number): Promise<Listing> {
  const listings = await load<Listing[]>(`pages-${Math.floor(page / PAGES_PER_PIECE)}`);
  return listings[page % PAGES_PER_PIECE] as Listing;
}
