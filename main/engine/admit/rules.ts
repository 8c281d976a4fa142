import type { Settings } from '../../../app/project.ts';
import type { Reason } from '../../../app/reasons.ts';
import { type Filters, makeFilters } from '../../../app/rules/filters.ts';
import { makeScope, type Scope, scopeReady } from '../../../app/rules/scope.ts';
import { type Address, type KeyMaker, keyMaker } from '../../../app/rules/url-key.ts';
import type { Verdict } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import { repeatsItself } from './loops.ts';

export type Candidate = Pick<AddressRow, 'url' | 'use' | 'source' | 'depth' | 'hops'> &
  Partial<Pick<AddressRow, 'override'>>;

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
]);

/** A copy's settings, made ready to judge addresses. The crawl, `why` and the preview all ask here. */
export class Rules {
  settings!: Settings;
  keys!: KeyMaker;
  filters!: Filters;
  scope!: Scope;
  /** The addresses that the scope is measured from: start addresses, once they have answered. */
  roots: readonly Address[] = [];

  async use(settings: Settings, roots: readonly Address[]): Promise<this> {
    await scopeReady(settings);
    this.settings = settings;
    this.keys = keyMaker(settings);
    this.filters = makeFilters(settings.filters, settings.foldUrls);
    this.measureFrom(roots);
    return this;
  }

  measureFrom(roots: readonly Address[]): void {
    this.roots = roots;
    this.scope = makeScope(this.settings, roots);
  }

  /** Why an address is not to be requested, as far as that is known without the network. */
  whyNot({ url, use, source, depth, hops, override }: Candidate): Verdict | undefined {
    if (override === 'skip') return { reason: 'by-user' };
    if (source === 'start' || override === 'act') return undefined;
    if (source === 'control') return { reason: 'may-act' };
    if (override === 'include') return undefined;
    if (url.length > LONGEST_ADDRESS) return { reason: 'address-too-long' };
    const verdict = this.scope.judge(url, use, depth);
    if (verdict) return verdict;
    const isForeignFrame = use === 'frame' && source !== 'redirect' && !this.scope.contains(url);
    if (hops > (isForeignFrame ? MOST_FOREIGN_FRAMES : MOST_HOPS)) return { reason: 'nested-too-deep' };
    if ((use === 'page' || use === 'frame') && repeatsItself(url)) return { reason: 'repeating-path' };
    return undefined;
  }
}
