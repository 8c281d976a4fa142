import type { Address, UrlKey } from '../../../app/rules/url-key.ts';
import { type Field, fieldsOf, isContentKey, isSessionKey, isToken, isVolatile } from '../signs/query-keys.ts';
import { agree, type Fingerprint, fingerprint, type Page } from '../signs/substance.ts';

/** The less a key looks like a session's, the more duplicates it takes to suggest it. */
const DUPLICATES_NEEDED = { named: 8, random: 20, other: 40 };
/** Until a key has led to the same page twice, only this many of its pages are read. */
const EAGER_PAGES = 256;
const MOST_PAGES = 50_000;
const MOST_SUSPECTS = 2000;
const MOST_FIELDS = 12;

export interface Suggestion {
  address: Address;
  key: string;
  /** What stripping the key would have saved so far. 0 withdraws an earlier suggestion: the key matters after all. */
  files: number;
  bytes: number;
}

/** The first sample to a page, which later ones are compared with. */
interface Sample {
  values: string[];
  print: Fingerprint;
  size: number;
  repeated: boolean;
}

/** A key on one host, or several that change together. */
interface Suspect {
  /** By the rest of the address. Null for a page that was met but not read. */
  samples: Map<string, Sample | null>;
  cleared: boolean;
  recurs: boolean;
  files: number;
  bytes: number;
  repeatedPages: number;
  /** Duplicates that do not pass the field on, to a link or a script. */
  untouched: number;
  reported: number;
}

function isProven(suspect: Suspect, fields: Field[]): boolean {
  if (fields.every(({ key }) => isSessionKey(key))) return suspect.files >= DUPLICATES_NEEDED.named;
  // A session follows its visitor from page to page. On one page, a key that is passed on may be choosing a download.
  if (suspect.repeatedPages < 2 && suspect.untouched < suspect.files) return false;
  return suspect.files >= DUPLICATES_NEEDED[fields.every(isVolatile) ? 'random' : 'other'];
}

/** Finds query keys that multiply addresses without changing pages. One page that differs clears a key for good. */
export class IdleKeyWatch {
  readonly #suspects = new Map<string, Suspect>();
  #pages = 0;

  /** Takes each saved page, and returns the keys to suggest: once proven, and again as their figures grow. */
  observe(address: Address, key: UrlKey, body: Buffer): Suggestion[] {
    if (!key.includes('?')) return [];
    const url = new URL(key);
    const fields = fieldsOf(url);
    const candidates = fields.filter((field) => field.key && !isContentKey(field.key)).slice(0, MOST_FIELDS);
    const groups = candidates.map((field) => [field]);
    const volatile = candidates.filter(isVolatile);
    if (volatile.length > 1) groups.push(volatile);

    return groups.flatMap((group) => {
      const keys = group.map((field) => field.key);
      const suspect = this.#suspect(`${url.host} ${keys.join('&')}`);
      if (!suspect || suspect.cleared) return [];
      const rest = JSON.stringify([url.pathname, fields.filter((field) => !group.includes(field))]);
      this.#compare(suspect, rest, { address, body }, group);
      const due = suspect.cleared ? suspect.reported > 0 : suspect.files > suspect.reported && isProven(suspect, group);
      if (!due) return [];
      suspect.reported = suspect.files;
      return keys.map((name) => ({ address, key: name, files: suspect.files, bytes: suspect.bytes }));
    });
  }

  /** Forgets everything, for when the rules change. */
  reset(): void {
    this.#suspects.clear();
    this.#pages = 0;
  }

  #suspect(name: string): Suspect | undefined {
    if (!this.#suspects.has(name) && this.#suspects.size < MOST_SUSPECTS) {
      const figures = { files: 0, bytes: 0, repeatedPages: 0, untouched: 0, reported: 0 };
      this.#suspects.set(name, { samples: new Map(), cleared: false, recurs: false, ...figures });
    }
    return this.#suspects.get(name);
  }

  #compare(suspect: Suspect, rest: string, page: Page, fields: Field[]): void {
    const first = suspect.samples.get(rest);
    const values = fields.map(({ value }) => value);
    if (first !== undefined) suspect.recurs = true;
    if (!first) {
      if (first === undefined && ++this.#pages > MOST_PAGES) this.#thinOut();
      const isRead = suspect.recurs || suspect.samples.size < EAGER_PAGES;
      const sample = isRead
        ? { values, print: fingerprint(page, fields), size: page.body.length, repeated: false }
        : null;
      suspect.samples.set(rest, sample);
      return;
    }
    if (values.some((value, index) => value === first.values[index])) return;

    const print = fingerprint(page, fields);
    if (agree(first.print, print)) {
      suspect.files++;
      suspect.bytes += page.body.length;
      if (!first.repeated) suspect.repeatedPages++;
      first.repeated = true;
      if (!fields.some(({ key, value }) => page.body.includes(isToken(value) ? value : `${key}=`))) suspect.untouched++;
      return;
    }
    // A short id such as 7 may also stand in the text by chance, which proves nothing either way.
    const mayBeChance = print.echoes !== first.print.echoes && [...values, ...first.values].some((v) => v.length < 5);
    if (mayBeChance && Math.abs(page.body.length - first.size) < 64) {
      if (!first.repeated) suspect.samples.set(rest, { values, print, size: page.body.length, repeated: false });
      return;
    }
    this.#pages -= suspect.samples.size;
    suspect.samples.clear();
    Object.assign(suspect, { cleared: true, files: 0, bytes: 0 });
  }

  /** Halves what each suspect remembers, keeping its earliest pages: menus lead back to those most. */
  #thinOut(): void {
    for (const { samples } of this.#suspects.values()) {
      for (const rest of [...samples.keys()].slice(Math.ceil(samples.size / 2))) {
        samples.delete(rest);
        this.#pages--;
      }
    }
  }
}
