import type { LinkUse } from '../../../app/link-use.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { hashOfPath } from '../mirror/documents.ts';
import { guessPath } from '../mirror/names.ts';
import { Recent } from '../recent.ts';
import { changeAddress, findVariant, insertAddress, rankOf, requeue } from '../store/addresses.ts';
import type { AddressRow, Source } from '../store/rows.ts';
import type { Workspace } from '../workspace.ts';
import { electLeader, hasTriesLeft } from './leaders.ts';
import { type Candidate, JUDGED_ON_SIGHT, whyNot } from './verdicts.ts';

/** An address as links see it. */
export interface Target {
  id: number;
  url: Address;
  /** Its file, or the guess at it. Null where links stay live. Link repair mends any that was wrong. */
  path: string | null;
  hash: number;
  /** The fewest links from a start address, and the ways (`WAYS`), by which it has been offered. */
  depth: number;
  ways: number;
}

export type Offer = Omit<Candidate, 'url' | 'override'> & Pick<AddressRow, 'referrer'>;

const WAYS = { hyperlink: 1, requisite: 2, guess: 4 };
const REMEMBERED_TARGETS = 60_000;
/** Uses that tell the type gate what a text file is, so a hyperlink to the same file does not replace them. */
const TELLING_USES: ReadonlySet<LinkUse> = new Set(['style', 'script', 'manifest']);

/** Lets addresses into the ledger: one row each, one leader for each key, queued or skipped with a reason. */
export class Admission {
  /** Told of each origin that has new work. */
  onQueued: (origin: string) => void = () => {};
  /** Saved documents that turned out to lie nearer to a start address, so that their links are due another look. */
  readonly nearer: number[] = [];
  /** Rows on their way, by id. They learn of it when they are reached in another way meanwhile. */
  readonly visiting = new Map<number, AddressRow>();
  readonly #workspace: Workspace;
  readonly #targets = new Recent<Address, Target>(REMEMBERED_TARGETS);

  #predicting = true;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Forgets what it knew of targets. From now on, a link to a queued address gets the guess at its file. */
  reset(): void {
    this.#predicting = true;
    this.#targets.clear();
  }

  /** From now on, links lead only to saved files. `hashes` has, by id, the hash of the path that is due. */
  stopPredicting(hashes: Int32Array): void {
    this.#predicting = false;
    this.#targets.forget(({ id, hash }) => hash !== hashes[id]);
  }

  /** Admits an address that the document `parent` refers to. */
  link(url: Address, use: LinkUse, source: Source, parent: AddressRow): Target {
    const isHyperlink = use === 'page';
    const depth = isHyperlink ? parent.depth + 1 : parent.depth;
    const way = source === 'guess' ? WAYS.guess : isHyperlink ? WAYS.hyperlink : WAYS.requisite;
    const known = this.#targets.get(url);
    if (known && known.ways & way && known.depth <= depth) return known;
    const hops = isHyperlink ? 0 : parent.use === 'page' ? 1 : parent.hops + 1;
    const row = this.admit(url, { use, source, depth, hops, referrer: parent.id });
    const path = this.#pathOf(row);
    const target = { id: row.id, url, path, hash: hashOfPath(path), depth, ways: way | (known?.ways ?? 0) };
    this.#targets.set(url, target);
    return target;
  }

  /** Pages written from now on link to what this row has become. */
  refresh(row: AddressRow, claimedPath?: string): void {
    const target = this.#targets.get(row.url);
    const path = target && (claimedPath ?? this.#pathOf(row));
    if (target && path !== target.path) Object.assign(target, { path, hash: hashOfPath(path ?? null) });
  }

  /** Returns the row of exactly this address, which may be folded into another. */
  admit(url: Address, offer: Offer): AddressRow {
    const { store, keys } = this.#workspace;
    const key = keys.keyOf(url);
    const leader = store.leader(key);
    const row = findVariant(store, leader, key, url) ?? this.#insert(url, key, offer, leader !== undefined);
    if (!leader) return row;
    this.#meetAgain(row, offer);
    if (leader === row) return row;
    this.#meetAgain(leader, offer);
    if (row.state === 'waiting' && this.#shouldYield(leader)) {
      this.promoteAnother(leader);
      return store.address(row.id) as AddressRow;
    }
    return row;
  }

  /** Gives another address of a key its turn, when the leader has come to nothing. */
  promoteAnother(row: AddressRow): void {
    const { leader } = electLeader(this.#workspace.store, row.key);
    if (leader?.queued) this.onQueued(leader.origin);
    if (leader && leader.id !== row.id) row.folded = 1;
  }

  #shouldYield(leader: AddressRow): boolean {
    if (leader.state === 'skipped' && JUDGED_ON_SIGHT.has(leader.reason)) return true;
    const cameToNothing = leader.state === 'failed' || leader.state === 'rejected' || leader.reason === 'robots';
    return cameToNothing && hasTriesLeft(this.#workspace.store, leader.key);
  }

  #insert(url: Address, key: AddressRow['key'], offer: Offer, folded: boolean): AddressRow {
    const { use, source, referrer, depth, hops } = offer;
    const verdict = whyNot(this.#workspace, { url, use, source, depth, hops });
    const queued = verdict || folded ? 0 : rankOf(offer);
    const { store } = this.#workspace;
    const row = insertAddress(store, {
      url,
      key,
      folded: folded ? 1 : 0,
      queued,
      state: verdict ? 'skipped' : 'waiting',
      reason: verdict?.reason ?? null,
      rule: verdict?.rule ?? null,
      use,
      source,
      referrer,
      depth,
      hops,
    });
    if (queued) this.onQueued(row.origin);
    return row;
  }

  #meetAgain(row: AddressRow, offer: Offer): void {
    this.#reconsider(row, offer);
    const { use, source, depth, hops } = row;
    Object.assign(this.visiting.get(row.id) ?? {}, { use, source, depth, hops });
  }

  /** A known address has been reached in another way, which may be reason to fetch it after all. */
  #reconsider(row: AddressRow, offer: Offer): void {
    const { store, settings } = this.#workspace;
    if (offer.depth < row.depth) {
      changeAddress(store, row, { depth: offer.depth });
      if (settings.depth !== null && row.state !== 'waiting' && row.state !== 'skipped') this.nearer.push(row.id);
    }
    const confirmed =
      offer.source === 'start' ? row.source !== 'start' : row.source === 'guess' && offer.source !== 'guess';
    if (confirmed) changeAddress(store, row, { source: offer.source, referrer: offer.referrer });

    const isHyperlink = offer.use === 'page';
    const mayBeAPage = isHyperlink && row.use !== 'page' && row.use !== 'frame';
    const isNeeded = !isHyperlink && row.use === 'page';
    const deservesAnother =
      (row.state === 'skipped' &&
        (JUDGED_ON_SIGHT.has(row.reason) || confirmed || (isNeeded && row.reason === 'page-limit'))) ||
      (row.state === 'rejected' && mayBeAPage && row.reason === 'html-instead');
    const usedOtherwise =
      row.state === 'waiting' &&
      ((mayBeAPage && !TELLING_USES.has(row.use)) || (isNeeded && TELLING_USES.has(offer.use)));
    if (!deservesAnother && !usedOtherwise) return;
    // A filter that spoke after the download would only say so again.
    if (row.reason === 'filter' && row.status !== null && !confirmed) return;
    if (whyNot(this.#workspace, { ...offer, url: row.url, override: row.override })) return;
    const source = offer.source === 'guess' ? 'guess' : row.source;
    requeue(store, row, { use: offer.use, hops: offer.hops, source });
    if (row.queued) this.onQueued(row.origin);
  }

  #pathOf(row: AddressRow): string | null {
    const { state, path, key, use } = this.#workspace.store.destination(row);
    if (state === 'saved') return path;
    return state === 'waiting' && this.#predicting ? guessPath(key, use) : null;
  }
}
