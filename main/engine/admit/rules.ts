import type { ClutterKind } from '../../../app/clutter.ts';
import type { Settings } from '../../../app/project.ts';
import type { Reason } from '../../../app/reasons.ts';
import { type Filters, makeFilters } from '../../../app/rules/filters.ts';
import { holds, type Learned, NOTHING_LEARNED, siteOf } from '../../../app/rules/learned.ts';
import { makeScope, type Scope, scopeReady } from '../../../app/rules/scope.ts';
import { partsOf } from '../../../app/rules/spelling.ts';
import { type Address, type KeyMaker, keyMaker } from '../../../app/rules/url-key.ts';
import { namesAFile } from '../signs/downloads.ts';
import { type Clutter, Installations } from '../sites/installations.ts';
import type { Verdict } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import { repeatsItself } from './loops.ts';

export type Candidate = Pick<AddressRow, 'url' | 'use' | 'source' | 'depth' | 'hops'> &
  Partial<Pick<AddressRow, 'override'>> & {
    /** The page that holds the link, where that is at hand. */
    from?: Address;
  };

/** `view` names the page that a piece of clutter belongs to, and whether it shows that page's own content. */
export type Judgement = Verdict & { view?: { page: Address; isCopy: boolean } };

const LONGEST_ADDRESS = 16_384;
/** How deep frames from outside the scope may nest, and anything else. Import chains are long; frames fan out. */
const MOST_FOREIGN_FRAMES = 3;
const MOST_HOPS = 40;

/** The reasons that `whyNot` gives, which another way of reaching the address may overturn. */
export const JUDGED_ON_SIGHT: ReadonlySet<Reason | null> = new Set<Reason>([
  'out-of-scope',
  'filter',
  'depth',
  'nested-too-deep',
  'repeating-path',
  'clutter',
]);

const COPIES: ReadonlySet<ClutterKind> = new Set(['duplicate', 'sort', 'reply']);

/** A copy's settings, made ready to judge addresses. The crawl, `why` and the preview all ask here. */
export class Rules {
  settings!: Settings;
  keys!: KeyMaker;
  filters!: Filters;
  scope!: Scope;
  /** The addresses that the scope is measured from: start addresses, once they have answered. */
  roots: readonly Address[] = [];

  learned = NOTHING_LEARNED;
  #installations = new Installations([]);
  #homes = new Set<string>();

  async use(settings: Settings, roots: readonly Address[], learned = NOTHING_LEARNED): Promise<this> {
    await scopeReady(settings);
    this.settings = settings;
    this.keys = keyMaker(settings, learned);
    this.learn(learned);
    this.filters = makeFilters(settings.filters, settings.foldUrls);
    this.measureFrom(roots);
    return this;
  }

  /** Keys stay as they are until the next `use`, since the rows must change with them. */
  learn(learned: Learned): void {
    if (learned.installations !== this.learned.installations)
      this.#installations = new Installations(learned.installations);
    this.learned = learned;
  }

  measureFrom(roots: readonly Address[]): void {
    this.#homes = new Set(roots.map((root) => siteOf(partsOf(root).host)));
    this.roots = roots;
    this.scope = makeScope(this.settings, roots);
  }

  /** Whether an address is on a host that is being copied. */
  isHome(url: Address): boolean {
    return this.#homes.has(siteOf(partsOf(url).host)) || this.scope.contains(url);
  }

  /** Whether an address outside the scope is wanted because a page links to it, and it names a file. */
  isLinkedFile({ url, use, source, override }: Candidate): boolean {
    if (use !== 'page' || source !== 'link' || override === 'include' || !this.settings.linkedFiles) return false;
    return namesAFile(url) && this.scope.judge(url, use, 0)?.reason === 'out-of-scope';
  }

  /** Why an address is not to be requested, as far as that is known without the network. */
  whyNot(candidate: Candidate): Judgement | undefined {
    const { url, use, source, hops, override } = candidate;
    if (override === 'skip') return { reason: 'by-user' };
    if (source === 'start' || override === 'act') return undefined;
    if (source === 'control') return { reason: 'may-act' };
    if (override === 'include') return undefined;
    if (url.length > LONGEST_ADDRESS) return { reason: 'address-too-long' };
    const verdict = this.#whyNotWanted(candidate);
    if (verdict) return verdict;
    const isForeignFrame = use === 'frame' && source !== 'redirect' && !this.scope.contains(url);
    if (hops > (isForeignFrame ? MOST_FOREIGN_FRAMES : MOST_HOPS)) return { reason: 'nested-too-deep' };
    if ((use === 'page' || use === 'frame') && repeatsItself(url)) return { reason: 'repeating-path' };
    return undefined;
  }

  #whyNotWanted(candidate: Candidate): Judgement | undefined {
    const { url, use, source, depth, hops, from } = candidate;
    // A guess stays one through its redirects, which only its hops show.
    const isRedirect = source === 'redirect' || (use === 'page' && hops > 0);
    const { scope, settings } = this;
    const excluded = scope.judge(url, use, depth);
    if (excluded?.reason === 'filter') return excluded;
    const ruling = this.#installations.judge(url, use, { from, isRedirect });
    if (ruling && 'continues' in ruling) return excluded && scope.judge(ruling.continues, use, depth);
    // Where the site itself sends a visitor, there is no other way to the page.
    const clutter =
      ruling && !isRedirect && holds(settings, ruling.decision) && this.#asClutter(candidate, ruling, !excluded);
    if (clutter) return clutter;
    if (!excluded || !this.isLinkedFile(candidate)) return excluded;
    return settings.depth !== null && depth > settings.depth ? { reason: 'depth' } : undefined;
  }

  #asClutter({ url, use }: Candidate, { decision, kind, page }: Clutter, isInScope: boolean): Judgement | undefined {
    const verdict = { reason: 'clutter', rule: decision } as const;
    if (!page) return isInScope ? verdict : undefined;
    if (this.keys.keyOf(page) === this.keys.keyOf(url)) return undefined;
    if (!this.scope.judge(page, use, 0)) return { ...verdict, view: { page, isCopy: COPIES.has(kind) } };
    // The page is outside the scope, and this address is all that the copy can have of it.
    return isInScope && kind !== 'duplicate' ? verdict : undefined;
  }
}
