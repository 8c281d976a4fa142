import QuickLRU from 'quick-lru';
import type { LinkUse } from '../../../app/link-use.ts';
import type { Reason } from '../../../app/reasons.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Scan } from '../links/scan.ts';
import { baseOf, hashOfPath, type LinkTargets, type Resolved, type Target } from '../mirror/documents.ts';
import { guessPath } from '../mirror/names.ts';
import { type AddressRow, answeredAt, type Discovery, isView, type Sighting } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { type KnownTarget, PackedTargets } from './packed-targets.ts';
import { Resolver } from './resolver.ts';
import { JUDGED_ON_SIGHT, type Judgement, type Rules } from './rules.ts';

/** What it takes to let addresses in. */
export interface Admitting {
  store: Store;
  rules: Rules;
  admission: Admission;
}

const WAYS = { hyperlink: 1, requisite: 2, guess: 4, control: 8 };
const RECENT_TARGETS = 20_000;
/** Uses that tell the type gate what a text file is, so a hyperlink to the same file does not replace them. */
const TELLING_USES: ReadonlySet<LinkUse> = new Set(['style', 'script', 'manifest']);

/** Lets addresses into the store: one row each, one leader for each key, queued or skipped with a reason. */
export class Admission implements LinkTargets {
  /** Told of each origin that has new work. */
  onQueued: (origin: string) => void = () => {};
  /** Told when a sitemap has been added beside those of the start. */
  onSitemap: () => void = () => {};
  /** Saved documents that turned out to lie nearer to a start address, so that their links are due another look. */
  readonly nearer: number[] = [];
  /** Rows on their way, by id. They learn of it when they are reached in another way meanwhile. */
  readonly underWay = new Map<number, AddressRow>();
  readonly #earlier = new PackedTargets();
  readonly #targets = new QuickLRU<Address, KnownTarget>({
    maxSize: RECENT_TARGETS,
    onEviction: (_, target) => this.#earlier.set(target),
  });
  readonly #resolver = new Resolver();
  #predicting = true;

  constructor(
    private readonly store: Pick<Store, 'addresses' | 'keys' | 'queue'>,
    private readonly rules: Rules,
  ) {}

  /** Forgets what it knew of targets. From now on, a link to a queued address gets the guess at its file. */
  reset(): void {
    this.#predicting = true;
    this.#targets.clear();
    this.#earlier.clear();
  }

  stopPredicting(hashes: Int32Array): void {
    this.#predicting = false;
    for (const { url, id, hash } of [...this.#targets.values()]) if (hash !== hashes[id]) this.#targets.delete(url);
    this.#earlier.forgetAllBut(hashes);
  }

  admitLinks(row: AddressRow, scan: Scan, url = answeredAt(row)): Resolved {
    const base = baseOf(url, scan);
    const resolve = this.#resolver.at(base);
    const targets = scan.references.map(({ value, use, kind }) => {
      const target = kind === 'guess' || kind === 'live' ? undefined : resolve(value);
      return target && this.link(target, use, kind === 'tentative' ? 'guess' : kind === 'control' ? kind : 'link', row);
    });
    return { base, targets };
  }

  /** Admits an address that the document `parent` refers to. */
  link(url: Address, use: LinkUse, source: Discovery, parent: AddressRow): Target {
    const isHyperlink = use === 'page';
    const depth = isHyperlink ? parent.depth + 1 : parent.depth;
    const way =
      source === 'guess' || source === 'control' ? WAYS[source] : isHyperlink ? WAYS.hyperlink : WAYS.requisite;
    const known = this.#targets.get(url) ?? this.#earlier.get(url);
    if (known && known.ways & way && known.depth <= depth) return known;
    const hops = isHyperlink ? 0 : parent.use === 'page' ? 1 : parent.hops + 1;
    const row = this.admit(url, { use, source, depth, hops, referrer: parent.id }, parent.url);
    const path = this.#pathOf(row);
    const target = { id: row.id, url, path, hash: hashOfPath(path), depth, ways: way | (known?.ways ?? 0) };
    this.#targets.set(url, target);
    return target;
  }

  /** Pages written from now on link to what this row has become. */
  refresh(row: AddressRow, claimedPath?: string): void {
    const target = this.#targets.get(row.url) ?? this.#earlier.get(row.url);
    const path = target && (claimedPath ?? this.#pathOf(row));
    if (target && path !== target.path)
      this.#targets.set(row.url, Object.assign(target, { path, hash: hashOfPath(path ?? null) }));
  }

  /** Returns the row of exactly this address, which may be folded into another. */
  admit(url: Address, sighting: Sighting, from?: Address): AddressRow {
    const { addresses } = this.store;
    const key = this.rules.keys.keyOf(url);
    const leader = addresses.leader(key);
    let row = leader && addresses.exact(key, url, leader);
    if (!row) {
      const { use, source, depth, hops } = sighting;
      const verdict = this.rules.whyNot({ url, use, source, depth, hops, from });
      row = addresses.insert(url, key, sighting, leader !== undefined, verdict);
      // The page may be gone only under its old session id.
      if (leader?.gone && !leader.queued && row.state === 'waiting') this.store.queue.add(leader);
      if (row.queued || leader?.queued) this.onQueued(row.origin);
      if (verdict?.view) this.#leadOn(row, verdict);
    }
    if (!leader) return row;
    this.#meetAgain(row, sighting, from);
    if (leader === row) return row;
    this.#meetAgain(leader, sighting, from);
    if (row.state !== 'waiting' || !this.#shouldYield(leader)) return row;
    this.promoteAnother(leader);
    return addresses.byId(row.id) as AddressRow;
  }

  /** Gives another address of a key its turn, when the leader has come to nothing. */
  promoteAnother(row: AddressRow): void {
    const { leader } = this.store.keys.elect(row.key);
    if (leader?.queued) this.onQueued(leader.origin);
    if (leader && leader.id !== row.id) Object.assign(row, { folded: 1 });
  }

  /** Judges again the addresses that were left out, or that failed, for one of these reasons. */
  rejudge(
    reasons: readonly Reason[],
    category: 'skipped' | 'rejected' | 'failed' = 'skipped',
    stands?: (row: AddressRow) => boolean,
  ): void {
    for (const row of this.store.addresses.withReason(category, reasons)) if (!stands?.(row)) this.judgeAgain(row);
  }

  judgeAgain(row: AddressRow): void {
    const { addresses, queue } = this.store;
    const verdict = this.rules.whyNot(row);
    if (verdict) return row.state === 'skipped' ? this.#skip(row, verdict) : undefined;
    queue.add(row);
    this.refresh(row);
    if (row.queued) this.onQueued(row.origin);
    else if (JUDGED_ON_SIGHT.has(addresses.leader(row.key)?.reason ?? null)) this.promoteAnother(row);
  }

  /** Takes off the queue what today's rules leave out. What is saved stays. */
  rejudgeQueue(): void {
    for (const row of this.store.addresses.waiting()) this.#dequeue(row, this.rules.whyNot(row));
  }

  /** Takes off one origin's queue what a newly recognised application shows to be clutter. */
  dropClutter(origin: string): void {
    for (const id of this.store.queue.next(origin, -1)) {
      const row = this.store.addresses.byId(id) as AddressRow;
      const verdict = row.state === 'waiting' && !this.underWay.has(id) ? this.rules.whyNot(row) : undefined;
      if (verdict?.reason === 'clutter') this.#dequeue(row, verdict);
    }
  }

  #dequeue(row: AddressRow, verdict?: Judgement): void {
    if (!verdict) return;
    this.#skip(row, verdict);
    if (!row.folded) this.store.keys.elect(row.key);
  }

  #skip(row: AddressRow, verdict: Judgement): void {
    this.store.addresses.markSkipped(row, verdict);
    if (verdict.reason === 'clutter') this.#leadOn(row, verdict);
  }

  /** Links to a view lead to its page. A page that only has a history may be gone, so it is no more than a guess. */
  #leadOn(row: AddressRow, { view }: Judgement): void {
    const { use, source, referrer, depth, hops } = row;
    const page = view && this.admit(view.page, { use, source: view.isCopy ? source : 'guess', referrer, depth, hops });
    this.store.addresses.markViewOf(row, page?.id ?? null);
  }

  #shouldYield(leader: AddressRow): boolean {
    if (leader.state === 'skipped' && JUDGED_ON_SIGHT.has(leader.reason)) return true;
    const cameToNothing = leader.state === 'failed' || leader.state === 'rejected' || leader.reason === 'robots';
    return cameToNothing && this.store.keys.hasTriesLeft(leader.key);
  }

  #meetAgain(row: AddressRow, sighting: Sighting, from?: Address): void {
    this.#reconsider(row, sighting, from);
    const { use, source, depth, hops } = row;
    Object.assign(this.underWay.get(row.id) ?? {}, { use, source, depth, hops });
  }

  /** A known address has been reached in another way, which may be reason to fetch it after all. */
  #reconsider(row: AddressRow, sighting: Sighting, from?: Address): void {
    const { addresses, queue } = this.store;
    const { use, source, depth, hops, referrer } = sighting;
    // A plain link to the same address shows that it can be read. A guess does not.
    if (source === 'control' || (source === 'guess' && row.source === 'control')) return;
    if (depth < row.depth) {
      addresses.markSighted(row, { depth });
      if (this.rules.settings.depth !== null && row.state !== 'waiting' && row.state !== 'skipped')
        this.nearer.push(row.id);
    }
    const confirmed =
      source === 'start'
        ? row.source !== 'start'
        : (row.source === 'guess' || row.source === 'control') && source !== 'guess';
    if (confirmed) addresses.markSighted(row, { source, referrer });
    // The site's own word for a page counts for more than a look at its address or at its neighbours.
    const isVouchedFor =
      row.source === 'link' &&
      (source === 'redirect'
        ? isView(row) || row.reason === 'clutter' || row.reason === 'endless'
        : source === 'sitemap' && (row.state === 'waiting' || row.reason === 'endless'));
    if (isVouchedFor) addresses.markSighted(row, { source });

    const mayBeAPage = use === 'page' && row.use !== 'page' && row.use !== 'frame';
    const isNeeded = use !== 'page' && row.use === 'page';
    const deservesAnother =
      (row.state === 'skipped' &&
        (JUDGED_ON_SIGHT.has(row.reason) ||
          isVouchedFor ||
          (confirmed && row.reason !== 'same-as-canonical') ||
          (isNeeded && row.reason === 'page-limit'))) ||
      (row.state === 'rejected' && mayBeAPage && row.reason === 'html-instead');
    const usedOtherwise =
      row.state === 'waiting' && ((mayBeAPage && !TELLING_USES.has(row.use)) || (isNeeded && TELLING_USES.has(use)));
    if (!deservesAnother && !usedOtherwise) return;
    // A filter that spoke after the download would only say so again.
    if (row.reason === 'filter' && row.status !== null && !confirmed) return;
    if (this.rules.whyNot({ ...sighting, url: row.url, override: row.override, from })) return;
    queue.add(row, { use, hops, source: source === 'guess' ? 'guess' : row.source });
    if (row.queued) this.onQueued(row.origin);
  }

  #pathOf(row: AddressRow): string | null {
    const { state, path, key, use } = this.store.addresses.destination(row);
    if (state === 'saved') return path;
    return state === 'waiting' && this.#predicting ? guessPath(key, use) : null;
  }
}
