import QuickLRU from 'quick-lru';
import type { Installation } from '../../../app/rules/learned.ts';
import { readsSiteLists } from '../../../app/rules/sitemap-scope.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import type { Admitting } from '../admit/admission.ts';
import type { Outcome } from '../process/outcome.ts';
import { APPLICATIONS, namesItsMaker, recognise } from '../sites/recognise.ts';
import { type AddressRow, originOf } from '../store/rows.ts';
import { learn } from './learn.ts';
import { pageIn } from './pages.ts';

/** An application has a folder to itself, so the first pages of each folder near the top tell enough. */
const LOOKS_PER_FOLDER = 2;
const TOP_FOLDERS = /^[^/]+\/\/[^/]+(?:\/[^/?]+(?=\/[^?])){0,2}/;
const MOST_PER_SITE = 200;
const SHORTEST_KNOWN_SESSION = 16;

/** Notices the applications that Sitefold knows, in time for the links on their first page. */
export class Recognition {
  readonly #looks = new QuickLRU<string, number>({ maxSize: 5000 });
  #fresh?: Installation;

  constructor(private readonly copy: Admitting) {}

  beforeCommit(row: AddressRow, outcome: Outcome): void {
    const { rules, admission, store } = this.copy;
    const page = row.use === 'page' ? pageIn(outcome) : undefined;
    if (!page) return;
    const folder = TOP_FOLDERS.exec(page.url)?.[0] ?? '';
    const looks = this.#looks.get(folder) ?? 0;
    if (looks >= LOOKS_PER_FOLDER && !namesItsMaker(page.scan)) return;
    this.#looks.set(folder, looks + 1);

    const found = recognise({
      ...page,
      bytes: page.source.bytes,
      headers: 'headers' in outcome ? outcome.headers : {},
    });
    if (!found) return;
    const { installations, sessionKeys } = rules.learned;
    const { site } = found;
    const known = installations.filter((other) => other.site === site).map((other) => JSON.stringify(other));
    if (known.includes(JSON.stringify(found)) || known.length >= MOST_PER_SITE) return;
    learn(this.copy, { installations: [...installations, found] });
    admission.dropClutter(row.origin);
    this.#fresh = found;

    const keys = (APPLICATIONS.get(found.application)?.sessionKeys ?? [])
      .filter((key) => !sessionKeys.some((other) => other.site === site && other.key === key))
      .map((key) => ({ site, key, shortest: SHORTEST_KNOWN_SESSION, mattersAt: [] }));
    if (keys.length > 0 && !store.meta.get('keepsItsKeys'))
      learn(this.copy, { sessionKeys: [...sessionKeys, ...keys] });
  }

  /** The application's own lists of its pages wait until now, since the first page may be what sets the scope. */
  afterCommit(row: AddressRow, { url }: Outcome): void {
    const { store, rules, admission } = this.copy;
    const found = this.#fresh;
    this.#fresh = undefined;
    if (!found || !readsSiteLists(rules.settings)) return;
    const { sitemaps = [], indexes } = APPLICATIONS.get(found.application) ?? {};
    const root = (originOf(url) + found.root) as Address;
    const resolved = (paths: string[]): Address[] => paths.flatMap((path) => toAddress(path, root) ?? []);
    for (const index of resolved(indexes?.(found.facts) ?? [])) admission.link(index, 'page', 'guess', row);
    for (const sitemap of resolved(sitemaps))
      store.sitemaps.add({ url: sitemap, speaksFor: root, source: 'guess', level: 0 });
    if (sitemaps.length > 0) admission.onSitemap();
  }
}
