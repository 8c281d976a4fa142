import QuickLRU from 'quick-lru';
import { CANONICAL_DECISION, holds } from '../../../app/rules/learned.ts';
import { toAddress } from '../../../app/rules/url-key.ts';
import type { Admitting } from '../admit/admission.ts';
import { baseOf } from '../mirror/documents.ts';
import type { Mirror } from '../mirror/staging.ts';
import { leaving, putAt } from '../mirror/versions.ts';
import { sameSubstance } from '../signs/substance.ts';
import { type AddressRow, answeredAt } from '../store/rows.ts';
import type { ArrivedPage } from './pages.ts';

const MOST_WAITING = 200;

/** Takes `rel=canonical` as a hint. A page gives way to the one that it names only once both are here and read the same. */
export class CanonicalWatch {
  /** By the key of a page that is still to come, the ids of the pages that name it. */
  readonly #waiting = new QuickLRU<string, number[]>({ maxSize: 10_000 });

  constructor(private readonly copy: Admitting & Mirror) {}

  /** For a page that has just been saved for the first time. */
  observe(row: AddressRow, { url, scan }: ArrivedPage): void {
    const { store, rules, admission } = this.copy;
    for (const id of this.#waiting.get(row.key) ?? []) this.#merge(store.addresses.byId(id) as AddressRow, row);
    this.#waiting.delete(row.key);

    const named = scan.canonical === undefined ? undefined : toAddress(scan.canonical, baseOf(url, scan));
    if (!named || named === url || scan.scriptShell || !holds(rules.settings, CANONICAL_DECISION)) return;
    if (rules.keys.keyOf(named) === row.key || !rules.scope.contains(named) || row.source === 'start' || row.override)
      return;
    const original = store.addresses.destination(admission.admit(named, { ...row, source: 'guess', referrer: row.id }));
    if (original.state === 'saved') this.#merge(row, original);
    else if (original.queued) {
      const others = this.#waiting.get(original.key) ?? [];
      if (others.length < MOST_WAITING) this.#waiting.set(original.key, [...others, row.id]);
    }
  }

  #merge(row: AddressRow, original: AddressRow): void {
    const { store, staging, admission } = this.copy;
    if (row.id === original.id || row.state !== 'saved' || row.folded || row.title !== original.title) return;
    const [mine, theirs] = [row, original].map((each) => {
      const body = store.captures.source(each.id)?.bytes;
      return body && { address: answeredAt(each), body };
    });
    if (!mine || !theirs || !sameSubstance(mine, theirs)) return;
    staging.settle(row.path);
    if (putAt(this.copy, [leaving(row, { wasState: 'skipped' })]).length > 0) return;
    Object.assign(row, store.addresses.byId(row.id));
    store.history.list(row, null);
    store.addresses.markUnsaved(
      row,
      'skipped',
      { reason: 'same-as-canonical', rule: CANONICAL_DECISION },
      { type: null },
    );
    store.addresses.markViewOf(row, original.id);
    admission.refresh(row);
  }
}
