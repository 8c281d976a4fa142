import { crc32 } from 'node:zlib';
import type { Reference } from './findings.ts';

/** What a page's markup says about its scripts, as bits. */
export const Trait = {
  hasScripts: 1,
  /** It uses something that browsers refuse to a file, or that leads nowhere from one. */
  needsReplay: 2,
  /** It has a search form that the site's server answers. */
  hasSearchForm: 4,
} as const;

export interface Scripting {
  traits: number;
  /** Equal for pages that one template made: they load the same scripts and styles, and run the same inline code. */
  kind: number;
}

const MODULES_OR_ROUTES = /(?<![\w$.])import\s*\(|\bnew\s+Worker\s*\(|\.pushState\s*\(/;
const REQUESTS = /(?<![\w$.])(?:window\.)?fetch\s*\(|\bXMLHttpRequest\b|\.(?:getJSON|ajax)\s*\(/;
const NAMES_DATA = /["'`][^\s"'`]{1,200}\.(?:json|geojson|csv|tsv|wasm|md)["'`?]|(?:fetch|getJSON)\s*\(\s*["'`]/;
const STREAM = /\.(?:m3u8|mpd)(?:[?"'`]|$)/;
const GOES_TO_ROOT_PATH = /\blocation(?:\.href)?\s*=\s*["'`]\/(?!\/)|\blocation\.(?:assign|replace)\(\s*["'`]\/(?!\/)/;
/** Some pages tell their loader what to load as a list of dotted names. */
const LIST_OF_NAMES = /=\s*\["[a-z][\w.-]{0,99}"(?:,\s*"[a-z][\w.-]{0,99}"){1,200}\]/g;
/** Enough of an inline script to tell it from the page's others. */
const OUTLINE_BYTES = 300;

/** Whether code plainly cannot do its work from a file. A library that merely could make requests does not count. */
export const needsReplay = (code: string): boolean =>
  MODULES_OR_ROUTES.test(code) ||
  GOES_TO_ROOT_PATH.test(code) ||
  STREAM.test(code) ||
  (REQUESTS.test(code) && NAMES_DATA.test(code));

/** Gathers a page's traits and kind as its tags go by. */
export class ScriptingNotes {
  traits = 0;
  readonly #parts = new Set<string>();

  /** Only the last name counts, since pages at different depths spell one file differently. */
  loads(address: string): void {
    this.#parts.add(address.replace(/^[^?]*\//, ''));
  }

  /** Without its strings and numbers, which are the page's own data. */
  runs(code: string): void {
    if (needsReplay(code)) this.traits |= Trait.needsReplay;
    for (const [list] of code.matchAll(LIST_OF_NAMES)) if (list.includes('.')) this.#parts.add(list);
    const opening = code.slice(0, OUTLINE_BYTES).split(/[[{]\s*["'\d]/, 1)[0] as string;
    this.#parts.add(opening.replace(/"[^"]*"?|'[^']*'?|\d+/g, '').slice(0, OUTLINE_BYTES / 5));
  }

  result(references: Reference[]): Scripting {
    if (references.some(({ use, value }) => use === 'media' && STREAM.test(value))) this.traits |= Trait.needsReplay;
    return {
      traits: this.traits,
      kind: this.traits & Trait.hasScripts ? crc32([...this.#parts].sort().join('\n')) | 0 : 0,
    };
  }
}
