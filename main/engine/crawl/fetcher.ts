import type { Address } from '../../../app/rules/url-key.ts';
import type { Rules } from '../admit/rules.ts';
import { BARE_NAME, isTyped } from '../admit/starts.ts';
import { MOST_BOUNCES, sightingOfTarget } from '../commit/redirects.ts';
import { type Download, type Downloader, hasFailed, MOST_REDIRECTS } from '../download/downloader.ts';
import type { Slot } from '../download/hosts.ts';
import { type Partials, rangeHeaders } from '../download/partials.ts';
import { sizeAt } from '../mirror/edits.ts';
import type { Mirror } from '../mirror/staging.ts';
import type { Outcome, Redirected } from '../process/outcome.ts';
import type { Processor } from '../process/process.ts';
import { looksLikeSignIn } from '../signs/account.ts';
import type { Headers } from '../store/originals.ts';
import { type AddressRow, originOf } from '../store/rows.ts';
import type { Task } from './scheduler.ts';

type FetcherParts = Mirror & { rules: Rules; downloader: Downloader; processor: Processor; partials: Partials };

const MOST_DETOUR_HOPS = 5;
const NOT_ASKED = new Set(['not-archived', 'robots', 'sign-out', 'may-act']);

const mentions = ({ to, url }: Redirected): boolean =>
  new URL(to).searchParams.values().some((value) => value.includes(new URL(url).pathname));

/** Takes one row through download and process, as often as it takes to reach an outcome that is the row's own. */
export class Fetcher {
  constructor(private readonly parts: FetcherParts) {}

  async fetch(row: AddressRow, task: Task, slot: Slot): Promise<Outcome> {
    const { store, rules, downloader, processor } = this.parts;
    let url = task.url ?? row.url;
    for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
      const isAtHome = originOf(url) === row.origin;
      const request: Download = {
        url,
        slot: hop === 0 ? slot : undefined,
        referrer: store.addresses.answeredAt(row.referrer),
        use: row.use,
        start: isTyped(row) && hop === 0 && isAtHome,
        mayAct: row.override === 'act' && url === row.url,
        headers: isAtHome ? task.headers : undefined,
        conditions: () => this.#conditions(row, url, task),
      };
      const outcome = await downloader.download(request, (response, taken) => processor.process(row, response, taken));
      if (outcome.kind === 'redirected') {
        const back =
          rules.keys.keyOf(outcome.to) === row.key
            ? outcome.to
            : hop < MOST_BOUNCES && (await this.#detour(row, outcome));
        if (!back)
          return this.#meetsSignIn(outcome)
            ? { kind: 'failed', url, failure: { reason: 'sign-in', status: outcome.status } }
            : outcome;
        url = back;
      } else if (outcome.kind !== 'failed') return outcome;
      else if (NOT_ASKED.has(outcome.failure.reason)) return { ...outcome, kind: 'skipped' };
      else {
        const other = outcome.failure.reason === 'not-found' && this.#otherSpelling(row);
        if (!other || other === url) return outcome;
        url = other;
      }
    }
    return { kind: 'failed', url, failure: { reason: 'redirect-loop' } };
  }

  #otherSpelling(row: AddressRow): Address | undefined {
    // `/guide` may be how someone typed `/guide/`, on a server that does not say so.
    if (isTyped(row) && BARE_NAME.test(row.url)) return `${row.url}/` as Address;
    // The session id that a page was saved under may have lapsed.
    return row.state === 'saved' ? this.parts.store.keys.newestVariant(row.key) : undefined;
  }

  #meetsSignIn({ url, to }: Redirected): boolean {
    return looksLikeSignIn(to) && !looksLikeSignIn(url);
  }

  /** Follows a redirect that leaves the scope but may only set a cookie, and returns where it comes back to `row`. */
  async #detour(row: AddressRow, redirect: Redirected): Promise<Address | undefined> {
    const { rules, downloader } = this.parts;
    const { url, to, setsCookie } = redirect;
    const { source, use } = sightingOfTarget(rules, row, to);
    const leavesScope = source !== 'start' && use === 'page' && !rules.scope.contains(to);
    const isBack = (next: Address): boolean => rules.keys.keyOf(next) === row.key;
    let hops = 0;
    const follows = (next: Address): boolean =>
      !isBack(next) &&
      originOf(next) === originOf(url) &&
      rules.filters.verdict(next)?.admit !== false &&
      hops++ < MOST_DETOUR_HOPS;
    if (!(this.#meetsSignIn(redirect) || (leavesScope && (setsCookie || mentions(redirect)))) || !follows(to))
      return undefined;
    const end = await downloader.download({ url: to, referrer: url, follows }, ({ location }) => location);
    return end && !hasFailed(end) && isBack(end) ? end : undefined;
  }

  #conditions(row: AddressRow, url: Address, task: Task): { headers?: Headers; identity?: boolean } {
    const partial = this.parts.partials.find(row.id, url);
    if (partial) return { headers: rangeHeaders(partial), identity: true };
    return { headers: task.headers ? undefined : this.#validators(row) };
  }

  /** Asks "has it changed?" only where a "no" would leave a whole file. */
  #validators(row: AddressRow): Headers | undefined {
    const { store, staging } = this.parts;
    if (row.path === null || store.captures.wasRendered(row.id)) return undefined;
    // Whether it is damaged or edited is settled by link repair, or for a plain file once its bytes are here.
    if (sizeAt(staging.locate(row.path)) !== row.bytes) {
      if (store.documents.has(row.id)) store.documents.markStale(row.id);
      else if (!row.reason) store.addresses.markAmiss(row, 'file-damaged');
    }
    if (row.reason) return undefined;
    const { etag, 'last-modified': modified } = store.captures.headers(row.id);
    return { ...(etag && { 'if-none-match': etag }), ...(modified && { 'if-modified-since': modified }) };
  }
}
