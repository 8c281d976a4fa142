import { startCandidates } from '../../../app/addresses.ts';
import { typedFolderAbove } from '../../../app/rules/scope.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { lacksHttps } from '../fetch/status.ts';
import type { Scan } from '../links/scan.ts';
import { baseOf } from '../mirror/documents.ts';
import { rejudge } from '../revise/rejudge.ts';
import { answeredAt, changeAddress, findVariant, originOf } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import { LONGEST_CHAIN } from '../store/store.ts';
import { looksLikeSignIn } from '../watch/account.ts';
import type { Crawl } from './crawl.ts';
import type { Task } from './frontier.ts';

const START = { use: 'page', source: 'start', depth: 0, hops: 0, referrer: null } as const;
/** A last step with no dot and no query after it: `/guide`. */
const BARE_NAME = /^[^?]*\/[^/.?]+$/;
const MOST_REFRESHES = 5;

/** The start addresses: what the user meant by each, and the scope that they span once they have answered. */
export class Starts {
  readonly #crawl: Crawl;
  readonly #schemes = new Map<string, Promise<number>>();
  #newRoots = 0;
  #pendingAfter = 0;

  constructor(crawl: Crawl) {
    this.#crawl = crawl;
  }

  async seed(): Promise<void> {
    const { store, settings, keys, admission } = this.#crawl.workspace;
    const isSeeded = (url: Address): boolean => {
      const key = keys.keyOf(url);
      const row = findVariant(store, store.leader(key), key, url);
      return row?.source === 'start' && row.state !== 'failed';
    };
    const unseeded = settings.startUrls
      .map((typed) => startCandidates(typed))
      .filter((candidates) => !candidates.some(isSeeded));
    for (const url of await Promise.all(unseeded.map((candidates) => this.#choose(candidates)))) {
      if (url && !this.#crawl.signal.aborted) admission.admit(url, START);
    }
  }

  /** `/guide` may be how someone typed `/guide/`, on a server that does not say so. */
  mayLackSlash(row: AddressRow, task: Task): boolean {
    return row.source === 'start' && row.referrer === null && !task.ask && BARE_NAME.test(row.url);
  }

  /** Widens the scope by a start address that has answered, before its links are judged. */
  answered(row: AddressRow, { url, scan }: { url: Address; scan?: Scan } = { url: answeredAt(row) }): void {
    if (row.source !== 'start' || row.root !== null) return;
    const { workspace } = this.#crawl;
    const base = scan ? baseOf({ ...row, askedUrl: url }, scan) : url;
    const isFolder =
      workspace.settings.scope === 'section' &&
      BARE_NAME.test(url) &&
      scan?.references.some(({ value, use }) => use === 'page' && toAddress(value, base)?.startsWith(`${url}/`));
    const root = this.#typedFolderAbove(row, url) ?? (isFolder ? (`${url}/` as Address) : url);
    changeAddress(workspace.store, row, { root });
    // A long list of addresses would otherwise rebuild the scope for each. What that misjudges is mended below.
    if (++this.#newRoots < 16 || Number.isInteger(Math.log2(this.#newRoots))) workspace.readRoots();

    const refresh = scan?.references[scan.refresh ?? -1];
    const next = refresh && row.hops < MOST_REFRESHES ? toAddress(refresh.value, base) : undefined;
    if (next && !looksLikeSignIn(next) && workspace.scope.judge(next, 'page', 0)?.reason !== 'filter') {
      workspace.admission.admit(next, { ...START, referrer: row.id, hops: row.hops + 1 });
    }
  }

  /** True once every start address has had its answer, and the scope is whole. */
  settle(): boolean {
    const { workspace } = this.#crawl;
    const { store } = workspace;
    const sql =
      "SELECT id FROM addresses WHERE source = 'start' AND id >= ? AND queued AND state = 'waiting' ORDER BY id LIMIT 1";
    const pending = store.value<number>(sql, this.#pendingAfter) ?? store.value<number>(sql, 0);
    this.#pendingAfter = pending ?? 0;
    if (pending !== undefined) return false;
    if (this.#newRoots > 0) workspace.readRoots();
    if (store.meta('judgedRoots') !== workspace.roots.length) {
      if (workspace.roots.length > 1) rejudge(workspace, ['out-of-scope']);
      store.setMeta('judgedRoots', workspace.roots.length);
    }
    this.#newRoots = 0;
    return true;
  }

  #typedFolderAbove(row: AddressRow, url: Address): Address | undefined {
    const { store, settings } = this.#crawl.workspace;
    let typed: AddressRow | undefined = row;
    for (let hop = 0; typed?.referrer && hop < LONGEST_CHAIN; hop++) typed = store.address(typed.referrer);
    return typed && typedFolderAbove(settings, typed.url, url);
  }

  async #choose(candidates: Address[]): Promise<Address | undefined> {
    if (candidates.length < 2) return candidates[0];
    const origins = candidates.map(originOf);
    const chosen = this.#schemes.get(`${origins}`) ?? this.#firstThatAnswers(origins);
    this.#schemes.set(`${origins}`, chosen);
    return candidates[await chosen];
  }

  async #firstThatAnswers(origins: string[]): Promise<number> {
    const { client, signal, frontier } = this.#crawl;
    for (const [at, origin] of origins.entries()) {
      const slot = await frontier.borrow(origin);
      const reply = await client.request(`${origin}/robots.txt` as Address, { signal, start: true });
      slot.release();
      if (!('failure' in reply)) {
        reply.cancel();
        return at;
      }
      if (!lacksHttps(reply.failure)) break;
    }
    return 0;
  }
}
