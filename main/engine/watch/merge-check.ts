import { crc32 } from 'node:zlib';
import { type Folding, siteOf } from '../../../app/rules/learned.ts';
import { partsOf } from '../../../app/rules/spelling.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Admitting } from '../admit/admission.ts';
import { appearanceOf } from '../compare/appearance.ts';
import { without } from '../compare/own-text.ts';
import type { Downloader } from '../download/downloader.ts';
import { isSessionKey } from '../signs/query-keys.ts';
import { sameSubstance } from '../signs/substance.ts';
import type { DocumentSource } from '../store/originals.ts';
import { type AddressRow, answeredAt } from '../store/rows.ts';
import { learn } from './learn.ts';
import { causeOfMerge, type MergeCause } from './merge-causes.ts';
import { fetchSample } from './pages.ts';

const SAMPLES = 3;
/** Key order is checked path by path, up to this many requests a site. */
const ORDER_SAMPLES_PER_SITE = 40;
/** A session key with a name of its own is checked on every page, up to this many. */
const SESSION_SAMPLES = 1000;
const MOST_UNDECIDED = 5000;

/**
 * Fetches second addresses of some keys, to see whether they really are the same page. A user's rule that merges
 * different pages gets a warning. What Sitefold merged by itself is taken back.
 */
export class MergeCheck {
  readonly #samples = new Map<string, number>();
  /** Folded rows whose leader is still to be fetched. */
  #undecided: number[] = [];
  #lookedUpTo = 0;

  /** `checksRules` where someone is there to see the warning. */
  constructor(
    private readonly copy: Pick<Admitting, 'store' | 'rules'>,
    private readonly checksRules: boolean,
  ) {}

  /** After a change of rules, other addresses share keys. */
  startAgain(): void {
    this.#lookedUpTo = 0;
    this.#undecided = [];
    for (const name of this.#samples.keys()) if (name.startsWith('rule')) this.#samples.delete(name);
  }

  /** Looks at newly folded addresses. Without a `downloader`, only those whose own page was once saved are compared. */
  async look(downloader?: Downloader, signal?: AbortSignal): Promise<void> {
    const { store, rules } = this.copy;
    if (!downloader && rules.settings.stripQuery.length === 0) return;
    const earlier = this.#undecided;
    this.#undecided = [];
    for (const id of earlier) {
      if (signal?.aborted) this.#undecided.push(id);
      else await this.#check(id, downloader);
    }
    for (
      let ids = store.keys.foldedAfter(this.#lookedUpTo);
      ids.length > 0;
      ids = store.keys.foldedAfter(this.#lookedUpTo)
    ) {
      for (const id of ids) {
        if (signal?.aborted) return;
        await this.#check(id, downloader);
        this.#lookedUpTo = id;
      }
    }
  }

  async #check(id: number, downloader?: Downloader): Promise<void> {
    const { store, rules } = this.copy;
    const variant = store.addresses.byId(id);
    const leader = variant?.folded ? store.addresses.leader(variant.key) : undefined;
    if (!variant || !leader || (leader.state !== 'saved' && leader.state !== 'waiting')) return;
    const cause = causeOfMerge(rules, variant.url, leader.url);
    const quotas = cause && this.#quotasFor(cause, variant, leader, downloader !== undefined);
    if (!cause || !quotas?.every(([name, most]) => (this.#samples.get(name) ?? 0) < most)) return;
    if (leader.state === 'waiting') return void (this.#undecided.length < MOST_UNDECIDED && this.#undecided.push(id));
    if (cause.kind !== 'session' && !isPageType(leader.type)) return;
    for (const [name] of quotas) this.#samples.set(name, (this.#samples.get(name) ?? 0) + 1);

    if (cause.kind === 'rule') return this.#checkRule(cause, variant, leader, downloader);
    if (!downloader || !(await this.#differ(variant, leader, cause, downloader))) return;
    if (cause.kind === 'folding') return this.#unfold(cause.folding, variant, leader);
    const { site, key } = cause.session;
    const sessionKeys = rules.learned.sessionKeys.map((each) =>
      each.site === site && each.key === key ? { ...each, mattersAt: [...each.mattersAt, leader.key] } : each,
    );
    learn(this.copy, { sessionKeys });
  }

  /** The counts that one more sample would add to, each with its limit. Undefined where there is to be none. */
  #quotasFor(
    cause: MergeCause,
    variant: AddressRow,
    leader: AddressRow,
    isOnline: boolean,
  ): [string, number][] | undefined {
    const { host, path } = partsOf(leader.key);
    if (cause.kind === 'rule') {
      const isWanted = isOnline ? this.checksRules : variant.state === 'saved';
      return isWanted ? [[`rule ${cause.rule} ${cause.key}`, SAMPLES]] : undefined;
    }
    if (!isOnline || this.copy.store.meta.get('keepsItsKeys')) return undefined;
    if (cause.kind === 'folding') {
      const ofSite = `${cause.folding} ${host}`;
      return cause.folding === 'order'
        ? [
            [ofSite, ORDER_SAMPLES_PER_SITE],
            [ofSite + path, SAMPLES],
          ]
        : [[ofSite, SAMPLES]];
    }
    const { key, mattersAt } = cause.session;
    const isTrusted = isSessionKey(key.replace(/^;/, '')) && !mattersAt.some((page) => partsOf(page).path === path);
    const ofPath: [string, number] = [
      `session ${key} ${host}${path.replace(/\d+/g, '0')}`,
      isTrusted ? SAMPLES : SESSION_SAMPLES,
    ];
    return [[`session ${leader.key}`, 1], ofPath, [`session ${key} ${host}`, SESSION_SAMPLES]];
  }

  async #checkRule(
    { rule, key }: MergeCause & { kind: 'rule' },
    variant: AddressRow,
    leader: AddressRow,
    downloader?: Downloader,
  ): Promise<void> {
    const { store } = this.copy;
    const saved = store.captures.original(leader.id)?.body;
    const sample = variant.state === 'saved' || !downloader ? undefined : await fetchSample(downloader, variant.url);
    const other = sample?.isWhole && !sample.location ? sample.bytes : store.captures.original(variant.id)?.body;
    // A page that an update has changed since says nothing about the rule.
    const isOutdated = !sample && store.captures.versionsOf(leader.id).length > 1;
    if (!saved || !other || isOutdated) return;
    if (sameSubstance({ address: answeredAt(leader), body: saved }, { address: variant.url, body: other })) return;
    this.#samples.set(`rule ${rule} ${key}`, SAMPLES);
    const examples: [string, string] = [leader.url, variant.url];
    store.cards.raise({ id: `rule-merges-pages ${rule} ${key}`, kind: 'rule-merges-pages', rule, key, examples });
  }

  async #differ(variant: AddressRow, leader: AddressRow, cause: MergeCause, downloader: Downloader): Promise<boolean> {
    const { store, rules } = this.copy;
    const other = await fetchSample(downloader, variant.url);
    if (!other || other.location) return false;
    if (!isPageType(leader.type)) {
      return !store.documents.has(leader.id) && (!other.isWhole || crc32(other.bytes) !== leader.checksum);
    }
    const saved = store.captures.original(leader.id)?.body;
    if (!saved || !other.isWhole || saved.equals(other.bytes)) return false;
    const url = answeredAt(leader);
    // A list's heading repeats its filters in the order that they were given in. Named fields mean the same in any.
    const isReordered = cause.kind === 'folding' && cause.folding === 'order' && !/[?&][^=&]+(?:&|$)/.test(url);
    const lookOf = (address: Address, source: DocumentSource): string[] => {
      const blocks = appearanceOf(address, source, cause.kind === 'session' ? cause.ids : []);
      return isReordered ? blocks.map((block) => `${block.match(/[\p{L}\d]+/gu)?.sort()}`) : blocks;
    };
    const [first, theirs] = [lookOf(url, { ...other, bytes: saved }), lookOf(variant.url, other)];
    if (without(first, theirs).length + without(theirs, first).length === 0) return false;

    // What changes between two requests for one address, such as a counter or a quotation of the day, proves nothing.
    const again = await fetchSample(downloader, url);
    if (!again || again.location || rules.keys.keyOf(url) !== leader.key) return false;
    const second = lookOf(url, again);
    const [gone, come] = [without(first, second), without(second, first)];
    const steady = without(second, come);
    return (
      without(steady, theirs).length > 0 || (gone.length + come.length === 0 && without(theirs, second).length > 0)
    );
  }

  #unfold(folding: Folding, variant: AddressRow, leader: AddressRow): void {
    const { host, path } = partsOf(leader.key);
    const { unfoldings } = this.copy.rules.learned;
    const place = { site: siteOf(host), folding, path: folding === 'order' ? path : undefined };
    if (unfoldings.some((each) => each.site === place.site && each.folding === folding && each.path === place.path))
      return;
    learn(this.copy, { unfoldings: [...unfoldings, { ...place, examples: [leader.url, variant.url] }] });
  }
}
