import { startCandidates } from '../../../app/addresses.ts';
import { typedFolderAbove } from '../../../app/rules/scope.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import type { Scan } from '../links/scan.ts';
import { baseOf } from '../mirror/documents.ts';
import { looksLikeSignIn } from '../signs/account.ts';
import { LONGEST_CHAIN } from '../store/addresses.ts';
import { type AddressRow, originOf } from '../store/rows.ts';
import type { Admitting } from './admission.ts';

const START = { use: 'page', source: 'start', depth: 0, hops: 0, referrer: null } as const;
/** A last step with no dot and no query after it: `/guide`. */
export const BARE_NAME = /^[^?]*\/[^/.?]+$/;
const MOST_REFRESHES = 5;

/** Whether the user typed this very address. */
export const isTyped = (row: AddressRow): boolean => row.source === 'start' && row.referrer === null;

/** Lets go of the typed addresses that gave nothing and have since been corrected. What was saved stays. */
export function dropFormerStarts({ store, rules }: Admitting): void {
  const keys = new Set(rules.settings.startUrls.flatMap((typed) => startCandidates(typed).map(rules.keys.keyOf)));
  for (const row of store.addresses.starts()) {
    const isEmpty = row.state === 'failed' || row.state === 'waiting';
    if (isTyped(row) && isEmpty && !keys.has(row.key)) store.addresses.markSkipped(row, { reason: 'by-user' });
  }
}

/** The start addresses: what the user meant by each, and the scope that they span once they have answered. */
export class Starts {
  #newRoots = 0;
  #pendingFrom = 0;

  constructor(
    private readonly admitting: Admitting,
    private readonly holdsCredentials: (url: Address) => boolean,
  ) {}

  /** `meansPlain` is asked once for each pair of origins that an address with no scheme may mean. */
  async seed(meansPlain: (secure: string, plain: string) => Promise<boolean>, signal: AbortSignal): Promise<void> {
    const { store, rules, admission } = this.admitting;
    const isSeeded = (url: Address): boolean => {
      const row = store.addresses.exact(rules.keys.keyOf(url), url);
      return row?.source === 'start' && row.state !== 'failed';
    };
    const unseeded = rules.settings.startUrls
      .map((typed) => startCandidates(typed))
      .filter((candidates) => !candidates.some(isSeeded));
    const arePlain = new Map<string, Promise<boolean>>();
    const choose = async ([secure, plain]: Address[]): Promise<Address | undefined> => {
      if (!secure || !plain) return secure;
      const isPlain = arePlain.get(originOf(plain)) ?? meansPlain(originOf(secure), originOf(plain));
      arePlain.set(originOf(plain), isPlain);
      return (await isPlain) ? plain : secure;
    };
    for (const url of await Promise.all(unseeded.map(choose))) if (url && !signal.aborted) admission.admit(url, START);
  }

  /** Widens the scope by a start address that has answered, before its links are judged. */
  answered(row: AddressRow, url: Address, scan?: Scan): void {
    if (row.source !== 'start' || row.root !== null) return;
    const { store, rules, admission } = this.admitting;
    const base = scan ? baseOf(url, scan) : url;
    const isFolder =
      rules.settings.scope === 'section' &&
      BARE_NAME.test(url) &&
      scan?.references.some(({ value, use }) => use === 'page' && toAddress(value, base)?.startsWith(`${url}/`));
    store.addresses.markRoot(row, this.#typedFolderAbove(row, url) ?? (isFolder ? (`${url}/` as Address) : url));
    // A long list of addresses would otherwise rebuild the scope for each. What that misjudges is mended below.
    if (++this.#newRoots < 16 || Number.isInteger(Math.log2(this.#newRoots))) this.#readRoots();

    const refresh = scan?.references[scan.refresh ?? -1];
    const next = refresh && row.hops < MOST_REFRESHES ? toAddress(refresh.value, base) : undefined;
    if (next && !looksLikeSignIn(next) && rules.scope.judge(next, 'page', 0)?.reason !== 'filter') {
      const target = admission.admit(next, { ...START, referrer: row.id, hops: row.hops + 1 });
      if (
        target.state === 'waiting' &&
        originOf(next) !== row.origin &&
        this.holdsCredentials(url) &&
        !this.holdsCredentials(next)
      ) {
        const detail = `the start page leads on to ${originOf(next)}, which they were not given for`;
        store.addresses.markUnsaved(target, 'failed', { reason: 'credentials-unused', detail });
      }
    }
  }

  /** True once every start address has had its answer, and the scope is whole. */
  settle(): boolean {
    const { store, rules, admission } = this.admitting;
    this.#pendingFrom = store.queue.pendingStart(this.#pendingFrom) ?? store.queue.pendingStart(0) ?? 0;
    if (this.#pendingFrom > 0) return false;
    if (this.#newRoots > 0) this.#readRoots();
    if (store.meta.get('judgedRoots') !== rules.roots.length) {
      if (rules.roots.length > 1) admission.rejudge(['out-of-scope']);
      store.meta.set('judgedRoots', rules.roots.length);
    }
    this.#newRoots = 0;
    return true;
  }

  #readRoots(): void {
    const { store, rules, admission } = this.admitting;
    rules.measureFrom(store.addresses.roots());
    admission.reset();
  }

  #typedFolderAbove(row: AddressRow, url: Address): Address | undefined {
    const { store, rules } = this.admitting;
    let typed: AddressRow | undefined = row;
    for (let hop = 0; typed?.referrer && hop < LONGEST_CHAIN; hop++) typed = store.addresses.byId(typed.referrer);
    return typed && typedFolderAbove(rules.settings, typed.url, url);
  }
}
