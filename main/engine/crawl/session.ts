import { HTML, isPageType } from '../../../app/rules/type-names.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Admitting } from '../admit/admission.ts';
import { blocksOf, shareKept, type Template, without } from '../compare/own-text.ts';
import { templatesOf } from '../compare/templates.ts';
import { type Downloader, hasFailed } from '../download/downloader.ts';
import { readUpTo } from '../download/response.ts';
import { scanDocument, scannersReady } from '../links/scan.ts';
import type { Outcome } from '../process/outcome.ts';
import { looksLikeSignIn } from '../signs/account.ts';
import { charsetOf } from '../store/originals.ts';
import { type AddressRow, answeredAt, leadsOn, originOf } from '../store/rows.ts';
import type { Activity } from './activity.ts';

type SessionParts = Admitting & { downloader: Downloader; activity: Activity; holdsCredentials(url: Address): boolean };

/** A page that worked, and what it said. */
interface Witness {
  url: Address;
  blocks(): string[];
}

const WITNESSES = 5;
const LARGEST_WITNESS = 2 * 2 ** 20;
/** With no sign of trouble, the session is still checked after this many answers. */
const CHECK_EVERY = 500;
const MOST_DOUBTS = 64;

/** Knows whether the user's session is alive, by asking again for pages that worked. */
export class Session {
  /** From this crawl, ever further apart, and from earlier runs. */
  readonly #witnesses: Witness[] = [];
  #earlier: Witness[] = [];
  #pages = 0;
  /** The rows that have been answered since the session was last known to be alive. */
  readonly #unconfirmed: number[] = [];
  #doubts = 0;
  #doubtsToCheck = 1;
  #lastChecksum?: number;
  #isChecking = false;

  constructor(private readonly parts: SessionParts) {}

  /** Queues again whatever came without the credentials that are now held. */
  async begin(): Promise<void> {
    const { store, rules, admission, holdsCredentials, activity } = this.parts;
    const starts = [
      ...rules.roots,
      ...Iterator.from(store.addresses.starts())
        .take(WITNESSES)
        .map(({ url }) => url),
    ];
    const origins = [...new Set(starts.filter(holdsCredentials).map(originOf))];
    const before = store.meta.get('credentials');
    const saved = origins.slice(0, 1).flatMap((origin) => store.files.samplePages(origin, WITNESSES));
    const rows = saved.map((id) => store.addresses.byId(id) as AddressRow).filter(({ url }) => !looksLikeSignIn(url));
    this.#earlier = rows.map((row) => this.#savedWitness(row));
    if (origins.length > 0) admission.rejudge(['sign-in'], 'failed');
    const cameAsGuest = before === 'none' || (before === 'new' && (await this.#showsMoreNow()));
    if (activity.signal.aborted) return;
    if (cameAsGuest) for (const origin of origins) store.queue.addAsMember(origin);
    store.meta.set('credentials', origins.length > 0 ? 'held' : 'none');
  }

  observe(row: AddressRow, outcome: Outcome): void {
    if (outcome.kind === 'skipped' || !this.parts.holdsCredentials(outcome.url)) return;
    this.#unconfirmed.push(row.id);
    if (this.#isDoubtful(outcome)) this.#doubts++;
    else this.#noteWitness(row, outcome);
    if (this.#doubts >= this.#doubtsToCheck || this.#unconfirmed.length >= CHECK_EVERY) this.check();
  }

  /** A closed section raises doubts without end, so each check that passes takes more of them for the next. */
  check(): void {
    const { activity } = this.parts;
    if (this.#isChecking || this.#unconfirmed.length === 0) return;
    this.#isChecking = true;
    this.#doubts = 0;
    this.#doubtsToCheck = Math.min(2 * this.#doubtsToCheck, MOST_DOUBTS);
    const covered = this.#unconfirmed.length;
    void activity.track(async () => {
      const hasLapsed = await this.#hasLapsed();
      this.#isChecking = false;
      if (hasLapsed && !activity.signal.aborted) this.lapse();
      else this.#unconfirmed.splice(0, covered);
    });
  }

  /** Halts, with all that came since the last good check due again. */
  lapse(): void {
    const { store, rules, activity } = this.parts;
    for (const row of this.#unconfirmed.flatMap((id) => store.addresses.byId(id) ?? [])) {
      if (leadsOn(row)) store.queue.addAfresh(row);
      else
        store.queue.add(row, row.state === 'saved' && isPageType(row.type ?? '') ? { reason: 'maybe-as-guest' } : {});
    }
    const [url] = rules.roots;
    if (url) store.cards.raise({ id: 'signed-out', kind: 'signed-out', url });
    activity.halt('signed-out');
  }

  #isDoubtful(outcome: Outcome): boolean {
    if (outcome.kind === 'failed')
      return outcome.failure.reason === 'sign-in' || outcome.failure.reason === 'forbidden';
    if (outcome.kind === 'redirected') return outcome.status !== 301 && outcome.status !== 308;
    if (outcome.kind !== 'received') return outcome.kind === 'rejected';
    const isRepeated = outcome.digest.checksum === this.#lastChecksum;
    this.#lastChecksum = outcome.digest.checksum;
    return isRepeated;
  }

  #noteWitness(row: AddressRow, outcome: Outcome): void {
    const body = outcome.kind === 'received' && 'scan' in outcome.body ? outcome.body : undefined;
    if (!isPageType(row.type ?? '') || row.bytes > LARGEST_WITNESS || !(body || outcome.kind === 'unchanged')) return;
    if (body?.scan.signInForm || !Number.isInteger(Math.log2(++this.#pages))) return;
    const source = body &&
      outcome.kind === 'received' && { bytes: Buffer.from(body.bytes), charset: charsetOf(outcome.headers) };
    this.#witnesses.push(source ? { url: outcome.url, blocks: () => blocksOf(source) } : this.#savedWitness(row));
    if (this.#witnesses.length > WITNESSES) this.#witnesses.splice(2, 1);
  }

  #savedWitness(row: AddressRow): Witness {
    const blocks = (): string[] => {
      const { body, headers = {} } = this.parts.store.captures.original(row.id) ?? {};
      return body ? blocksOf({ bytes: body, charset: charsetOf(headers) }) : [];
    };
    return { url: answeredAt(row), blocks };
  }

  /** The page's blocks, that it is `closed`, or undefined where the answer says nothing of the session. */
  async #ask(url: Address, guest: boolean): Promise<string[] | 'closed' | undefined> {
    const answer = await this.parts.downloader.download({ url, guest, use: 'page' }, async (response) => {
      if (response.location) return response.status === 301 || response.status === 308 ? undefined : 'closed';
      const source = { bytes: (await readUpTo(response, LARGEST_WITNESS)).bytes, charset: charsetOf(response.headers) };
      await scannersReady(HTML);
      return scanDocument(source.bytes, HTML, source.charset).signInForm ? 'closed' : blocksOf(source);
    });
    if (!hasFailed(answer)) return answer;
    return answer.failure.reason === 'sign-in' || answer.failure.reason === 'forbidden' ? 'closed' : undefined;
  }

  /** It has lapsed when a page that worked is now what a guest gets. */
  async #hasLapsed(): Promise<boolean> {
    let template: Template | undefined;
    for (const { url, blocks } of this.#witnesses.toReversed()) {
      const now = await this.#ask(url, false);
      if (!now || (now !== 'closed' && without(blocks(), now).length === 0)) continue;
      template ??= templatesOf(this.parts.store)(originOf(url));
      if (now !== 'closed' && shareKept(template.ownText(blocks()), now) > 0.5) continue;
      const asGuest = await this.#ask(url, true);
      if (
        now === 'closed' || asGuest === 'closed'
          ? now === asGuest
          : shareKept(template.ownText(now), asGuest ?? []) > 0.9
      )
        return true;
    }
    // A page of an earlier run may have changed since, or have been closed on its own. Several closed ones have not.
    const others = this.#earlier.filter(({ url }) => !this.#witnesses.some((witness) => witness.url === url));
    let closed = 0;
    for (const { url } of this.#witnesses.length < WITNESSES ? others : [])
      if ((await this.#ask(url, false)) === 'closed') closed++;
    return closed > 0 && closed >= Math.min(2, this.#earlier.length);
  }

  /** Whether saved pages lack what these credentials show and a guest does not get. */
  async #showsMoreNow(): Promise<boolean> {
    for (const { url, blocks } of this.#earlier) {
      const now = await this.#ask(url, false);
      const gained = Array.isArray(now) ? without(now, blocks()) : [];
      if (gained.length === 0) continue;
      const asGuest = await this.#ask(url, true);
      if (asGuest === 'closed' || (asGuest && shareKept(gained, asGuest) < 0.5 && shareKept(blocks(), asGuest) > 0.9))
        return true;
    }
    return false;
  }
}
