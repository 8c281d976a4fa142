import { pathToFileURL } from 'node:url';
import pLimit from 'p-limit';
import type { LinkUse } from '../../../app/link-use.ts';
import { toAddress } from '../../../app/rules/url-key.ts';
import type { Admitting } from '../admit/admission.ts';
import type { Rendering } from '../crawl/rendering.ts';
import { Trait } from '../links/scripting.ts';
import type { Mirror } from '../mirror/staging.ts';
import { storedCopyOf } from '../render/stored-answers.ts';
import type { Snapshot } from '../render/visit.ts';
import type { Scanner } from '../scanner/scanner.ts';
import type { AddressRow } from '../store/rows.ts';
import type { PageRow } from '../store/scripts.ts';
import { notePages, planReplay } from './plan.ts';
import { type Finding, Proof, wasSeen } from './proof.ts';
import { dueForRecording, groupsOf, sampleOf } from './samples.ts';

export interface CheckupParts extends Admitting, Mirror {
  dir: string;
  scanner: Scanner;
  rendering: Rendering;
  signal: AbortSignal;
  /** Leaves the folder readable as it stands. */
  linkUp(): Promise<void>;
  onStart(): void;
}

const PAGES_AT_ONCE = 8;
const MOST_REMEMBERED_OPENINGS = 100;
/** A loader may find out what it lacks only one file at a time. */
const MOST_FETCH_ROUNDS = 3;
/** With so many of a group frozen and none that passes, the rest are frozen unseen. */
const FROZEN_FOR_ALL = 3;

/** What follows a crawl: pages are opened at their address to record what they load, then from the folder to prove it. */
export class Checkup {
  readonly #seenLive = new Map<number, Snapshot>();
  /** The page that first loaded each body. A counter's pixel is the same for every page, though its address is not. */
  readonly #firstToLoad = new Map<number | undefined, number>();
  readonly #fetchRounds = new Map<number, number>();
  readonly #limit = pLimit(PAGES_AT_ONCE);
  /** Pages that the browser could not open at all, as when it may not read the folder. */
  readonly #unseen = new Set<number>();
  #hasBrowser = true;

  constructor(private readonly parts: CheckupParts) {}

  /** At each `yield`, the crawl fetches what has been queued. */
  async *steps(): AsyncGenerator<void> {
    const { store, rendering, linkUp, onStart } = this.parts;
    await notePages(this.parts);
    if (this.#dueForRecording().length === 0 && this.#dueForProof().length === 0) return;
    await linkUp();
    onStart();
    for (let due = this.#dueForRecording(); due.length > 0 && this.#mayGoOn; due = this.#dueForRecording()) {
      await this.#limit.map(due, (page) => this.#record(page));
      yield;
    }
    for (let due = this.#dueForProof(); due.length > 0 && this.#mayGoOn; due = this.#dueForProof()) {
      await linkUp();
      const { treatments } = planReplay(storedCopyOf(this.parts));
      const proof = new Proof({
        ...this.parts,
        renderer: await rendering.renderer(),
        openLive: (row, wishes) => rendering.open(row, wishes),
      });
      await this.#limit.map(due, (page) => this.#prove(proof, page, /^re/.test(treatments.get(page.id) ?? '')));
      this.#freezeHopelessGroups();
      yield;
    }
    if (this.#hasBrowser && this.#unseen.size === 0) store.cards.withdraw('not-proved');
    else if (!store.cards.open().some(({ kind }) => kind === 'needs-browser'))
      store.cards.raise({ id: 'not-proved', kind: 'not-proved' });
  }

  get #mayGoOn(): boolean {
    return this.#hasBrowser && !this.parts.signal.aborted;
  }

  #pages(): PageRow[] {
    const { store, rules } = this.parts;
    const isOwn = ({ use, url }: PageRow): boolean => use === 'page' || (use === 'frame' && rules.scope.contains(url));
    return store.scripts
      .pages()
      .filter((page) => (page.traits & Trait.hasScripts || page.fault !== null) && isOwn(page));
  }

  /** A page that was rendered was recorded then. */
  #dueForRecording(): PageRow[] {
    return dueForRecording(this.#pages().filter(({ id }) => !this.parts.store.captures.wasRendered(id)));
  }

  /** The sample, any that has a fault or awaits another try, and a few more of a group in which one had to be frozen. */
  #dueForProof(): PageRow[] {
    const pages = this.#pages();
    const doubted = groupsOf(pages).flatMap((group) => {
      const frozen = group.filter(({ verdict }) => verdict === 'frozen').length;
      return group.filter(({ verdict }) => verdict !== 'frozen').slice(0, frozen * FROZEN_FOR_ALL);
    });
    const retried = pages.filter(({ id, fault }) => fault !== null || this.#fetchRounds.has(id));
    return [...new Set([...sampleOf(pages), ...retried, ...doubted])].filter(
      ({ id, isProved }) => !isProved && !this.#unseen.has(id),
    );
  }

  async #record({ id }: PageRow): Promise<void> {
    const { store, rules, rendering, signal } = this.parts;
    const row = store.addresses.byId(id) as AddressRow;
    if (!this.#mayGoOn) return;
    const seen = await rendering.open(row, { skipSnapshot: true, press: rendering.pressMemory });
    if (seen === 'no-browser') this.#hasBrowser = false;
    if (!this.#hasBrowser || signal.aborted) return;
    if (!wasSeen(seen)) return store.scripts.markRecorded(id, 'plain');
    if (this.#seenLive.size < MOST_REMEMBERED_OPENINGS) this.#seenLive.set(id, seen);
    rendering.admitFound(row, seen.links);

    const linked = new Set(store.documents.targetsOf(id));
    const loads = seen.loads.filter(({ ok, use }) => ok && use !== 'page');
    const files = loads
      .filter(({ after }) => after !== 'search')
      .flatMap(({ url }) => store.addresses.leader(rules.keys.keyOf(url)) ?? []);
    const own = files.filter(
      (file) =>
        file.referrer === id && !linked.has(file.id) && !this.#firstToLoad.has(store.captures.bodyShownAt(file.id)),
    );
    for (const file of own) this.#firstToLoad.set(store.captures.bodyShownAt(file.id), id);
    const hasOwnFiles = own.length > 0 || seen.links.some((link) => this.#wasFoundBy(id, link, linked));
    const hasOwnData = own.some(({ use }) => use === 'asset');
    store.scripts.markRecorded(id, hasOwnData ? 'own-data' : hasOwnFiles ? 'own-files' : 'plain');
    // From a file, a browser lets no script read anything.
    if (loads.some(({ use }) => use === 'asset') && store.scripts.verdictOn(id) === null)
      store.scripts.markVerdict(id, 'replay');
  }

  /** Whether a page of the site is known only from this page's scripts. */
  #wasFoundBy(id: number, link: string, linked: Set<number>): boolean {
    const { store, rules } = this.parts;
    const url = toAddress(link);
    const row = url && store.addresses.leader(rules.keys.keyOf(url));
    return row?.referrer === id && !linked.has(row.id) && row.state !== 'skipped';
  }

  /** A page that fails is given replay, then what it missed, then its rendered state. What is left after that is a gap. */
  async #prove(proof: Proof, { id, verdict }: PageRow, isReplayed: boolean): Promise<void> {
    const { store, signal } = this.parts;
    const row = store.addresses.byId(id) as AddressRow;
    if (!this.#mayGoOn) return;
    const isFrozen = verdict === 'frozen' && store.captures.wasRendered(id);
    const finding = await proof.check(row, isFrozen, this.#seenLive.get(id));
    if (finding === 'no-browser') this.#hasBrowser = false;
    if (finding === 'no-browser' || signal.aborted) return;
    if (!finding) return void this.#unseen.add(id);
    const { difference } = finding;
    if (difference) {
      this.#fetchRounds.set(id, this.#fetchRounds.get(id) ?? 0);
      if (!isReplayed && verdict === null) return store.scripts.markVerdict(id, 'replay');
      if (this.#fetchMissed(row, finding)) return;
      if (difference.lacks.words > 0 && verdict !== 'frozen') return this.#freeze(row);
      await proof.photograph(row);
    } else proof.forgetPhotographs(row);
    if (!signal.aborted) store.scripts.markProved(id, difference?.lacks);
  }

  /** The page asked for these unprompted, as it would have asked the site. Returns whether any is new. */
  #fetchMissed(page: AddressRow, { missed }: Finding): boolean {
    const { store, rules, admission } = this.parts;
    const rounds = this.#fetchRounds.get(page.id) ?? 0;
    // A script that read the real address may have put the folder's own path in one.
    const place = pathToFileURL(this.parts.dir).pathname;
    const isNew = missed.map(({ url: text, use }) => {
      const url = rounds < MOST_FETCH_ROUNDS && use !== 'other' ? toAddress(text) : undefined;
      if (!url || url.includes(place) || store.addresses.leader(rules.keys.keyOf(url))) return false;
      const { id } = admission.link(url, use as LinkUse, 'guess', page);
      if (use === 'asset') store.scripts.markRead(id);
      return true;
    });
    this.#fetchRounds.set(page.id, rounds + 1);
    return isNew.includes(true);
  }

  #freeze(row: AddressRow): void {
    this.parts.store.scripts.markVerdict(row.id, 'frozen');
    if (!this.parts.store.captures.wasRendered(row.id)) this.parts.rendering.fetchAgain(row);
  }

  #freezeHopelessGroups(): void {
    for (const group of groupsOf(this.#pages())) {
      const others = group.filter(({ verdict }) => verdict !== 'frozen');
      if (group.length - others.length < FROZEN_FOR_ALL || others.some(({ isProved }) => isProved)) continue;
      for (const { id } of others) this.#freeze(this.parts.store.addresses.byId(id) as AddressRow);
    }
  }
}
