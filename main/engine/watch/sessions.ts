import { hash } from 'node:crypto';
import QuickLRU from 'quick-lru';
import { holds, type SessionKey, sessionDecision, siteOf } from '../../../app/rules/learned.ts';
import { pathFields, withoutPathField } from '../../../app/rules/path-fields.ts';
import type { Admitting } from '../admit/admission.ts';
import { appearanceOf } from '../compare/appearance.ts';
import { shapeOf } from '../compare/own-text.ts';
import type { Downloader } from '../download/downloader.ts';
import { type Field, fieldsOf, isSessionKey, isToken, isVolatile } from '../signs/query-keys.ts';
import { type AddressRow, answeredAt } from '../store/rows.ts';
import { learn } from './learn.ts';
import { type ArrivedPage, fetchSample } from './pages.ts';

/** How many different pages must have come twice, and how many copies that must make. */
const PROOF = { named: { pages: 2, copies: 4 }, other: { pages: 3, copies: 8 } };
const SHORTEST_TOKEN = 8;
const SHORTEST_IN_PATH = 16;
const MOST_TESTS = 3;
const LONGEST_TRAIL = 50;

/** A key on one site, or several that change together. */
interface Suspect {
  site: string;
  keys: string[];
  /** The first of each page, by its key without the suspect. */
  samples: QuickLRU<string, { values: string[]; look: string }>;
  repeated: Set<string>;
  differing: Set<string>;
  copies: number;
  shortest: number;
  tests: number;
  /** A page that came under it, while its test is due. */
  witness?: { row: AddressRow; values: string[] };
}

/** A query, a parameter, or a folder whose name has a long run without a hyphen. */
const MAY_HOLD_AN_ID = /[?;]|\w{12}[\w()-]{0,80}\//;

const isNamed = (key: string): boolean => isSessionKey(key.replace(/^;/, ''));

function suspiciousFields(url: URL): Field[] {
  const inPath = pathFields(url.pathname).filter(({ key, value }) =>
    key.startsWith(';')
      ? isNamed(key) || isToken(value)
      : value.length >= SHORTEST_IN_PATH && isToken(value.replace(/[()]/g, '')),
  );
  return [...inPath, ...fieldsOf(url).filter((field) => field.value && isVolatile(field))];
}

function without(url: URL, keys: string[]): string {
  const rest = fieldsOf(url).filter(({ key }) => !keys.includes(key));
  return JSON.stringify([keys.reduce((path, key) => withoutPathField(path, key, 0), url.pathname), rest]);
}

/** Proves that a part of the address is a session id: different pages each come again under a new one, minted for the visit. */
export class SessionWatch {
  readonly #suspects = new QuickLRU<string, Suspect>({ maxSize: 200 });

  constructor(private readonly copy: Admitting) {}

  /** Returns whether it has this page's keys in hand, so that nobody need suggest a rule for them yet. */
  observe(row: AddressRow, page: ArrivedPage): boolean {
    const { store, rules } = this.copy;
    if (!MAY_HOLD_AN_ID.test(row.key) || rules.settings.everything || page.scan.scriptShell) return false;
    const url = new URL(row.key);
    const site = siteOf(url.host);
    const fields = suspiciousFields(url).filter(({ key }) => this.#isOpen(site, key));
    if (fields.length === 0 || store.meta.get('keepsItsKeys')) return false;

    const ids = fields.map(({ value }) => value).filter((value) => value.length >= SHORTEST_TOKEN);
    // A count of views goes up with each visit.
    const look = hash('sha1', appearanceOf(page.url, page.source, ids).map(shapeOf).join('\n'));
    const groups = fields.length > 1 ? [...fields.map((field) => [field]), fields] : [fields];
    return groups
      .map((group) => {
        const suspect = this.#suspect(site, group);
        this.#compare(suspect, row, without(url, suspect.keys), group, look);
        return suspect.witness !== undefined;
      })
      .some(Boolean);
  }

  /** Asks again for the page that first gave out an id. If the id is still there, it belongs to the page and not to the visit. */
  async test(downloader: Downloader): Promise<void> {
    for (const suspect of [...this.#suspects.values()]) {
      if (!suspect.witness) continue;
      const { row, values } = suspect.witness;
      const giver = this.#giverOf(row, values);
      const again = giver && (await fetchSample(downloader, giver.url));
      const text = again && `${again.location} ${again.bytes.toString('latin1')}`;
      const isSpelled = (value: string): boolean =>
        [value, encodeURIComponent(value)].some((form) =>
          text?.includes(value.length < SHORTEST_TOKEN ? `=${form}` : form),
        );
      suspect.witness = undefined;
      suspect.tests++;
      if (text && !values.some(isSpelled)) this.#decide(suspect);
    }
  }

  #isOpen(site: string, key: string): boolean {
    const { settings, learned } = this.copy.rules;
    const isDecided = learned.sessionKeys.some((other) => other.site === site && other.key === key);
    return !isDecided && holds(settings, sessionDecision({ site, key }));
  }

  #suspect(site: string, fields: Field[]): Suspect {
    const keys = fields.map(({ key }) => key);
    const name = [site, ...keys].join(' ');
    const suspect = this.#suspects.get(name) ?? {
      site,
      keys,
      samples: new QuickLRU({ maxSize: 2000 }),
      repeated: new Set(),
      differing: new Set(),
      copies: 0,
      shortest: Number.POSITIVE_INFINITY,
      tests: 0,
    };
    this.#suspects.set(name, suspect);
    return suspect;
  }

  #compare(suspect: Suspect, row: AddressRow, rest: string, fields: Field[], look: string): void {
    const values = fields.map(({ value }) => value);
    const first = suspect.samples.get(rest);
    if (!first) return void suspect.samples.set(rest, { values, look });
    if (suspect.tests >= MOST_TESTS || values.some((value, at) => value === first.values[at])) return;
    if (first.look !== look) return void suspect.differing.add(rest);
    suspect.repeated.add(rest);
    suspect.copies++;
    suspect.shortest = Math.min(suspect.shortest, ...[...values, ...first.values].map(({ length }) => length));

    const named = suspect.keys.every(isNamed);
    const { pages, copies } = PROOF[named ? 'named' : 'other'];
    if (suspect.repeated.size < Math.max(pages, suspect.differing.size + 1) || suspect.copies < copies) return;
    if (named && values.every(isToken)) this.#decide(suspect);
    else suspect.witness ??= { row, values };
  }

  #giverOf(row: AddressRow, values: string[]): AddressRow | undefined {
    const { addresses } = this.copy.store;
    let giver = addresses.byId(row.referrer);
    const carries = (other: AddressRow): boolean =>
      suspiciousFields(new URL(answeredAt(other))).some(({ value }) => values.includes(value));
    for (let step = 0; giver?.referrer && carries(giver) && step < LONGEST_TRAIL; step++)
      giver = addresses.byId(giver.referrer);
    return giver;
  }

  #decide({ site, keys, shortest }: Suspect): void {
    const proved = keys
      .filter((key) => this.#isOpen(site, key))
      .map(
        (key): SessionKey => ({
          site,
          key,
          mattersAt: [],
          shortest: Math.min(shortest, key.startsWith('/') ? shortest : SHORTEST_TOKEN),
        }),
      );
    if (proved.length > 0) learn(this.copy, { sessionKeys: [...this.copy.rules.learned.sessionKeys, ...proved] });
  }
}
