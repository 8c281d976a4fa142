import type { LedgerRows } from '../../../app/ledger.ts';
import type { Address, UrlKey } from '../../../app/rules/url-key.ts';
import type { Store } from '../store/store.ts';
import { appliedKeys } from './applied.ts';

/** An address that is folded into another. One that the rules leave out anyway is listed as skipped. */
export const IS_VARIANT = "folded = 1 AND state <> 'skipped'";

const SHOWN_VARIANTS = 19;

/** The addresses folded into a key's leader, up to `limit`. */
export const variantsOf = (store: Store, key: string, limit = -1): Address[] =>
  store.column<Address>(`SELECT url FROM addresses WHERE key = ? AND ${IS_VARIANT} LIMIT ?`, key, limit);

/** Gives SQL `stripping_rule(url)`, since the store does not hold which rule folded an address. */
export function defineStrippingRule(store: Store): void {
  const { explain } = appliedKeys(store);
  store.db.function('stripping_rule', (url) => {
    const { rule, strippedByRule } = explain(url as Address);
    return strippedByRule ? rule : null;
  });
}

/** One row for the group of each of these folded addresses. */
export function duplicateRows(store: Store, variantIds: number[]): LedgerRows['duplicates'][] {
  const keys = appliedKeys(store);
  return variantIds.flatMap((variantId) => {
    const key = store.value<UrlKey>('SELECT key FROM addresses WHERE id = ? AND folded = 1', variantId);
    const leader = key && store.leader(key);
    if (!leader) return [];
    const variants = variantsOf(store, key, SHOWN_VARIANTS);
    const folded =
      variants.length < SHOWN_VARIANTS
        ? variants.length
        : (store.value<number>(`SELECT count(*) FROM addresses WHERE key = ? AND ${IS_VARIANT}`, key) ?? 0);
    const urls = [leader.url, ...variants];
    const explained = urls.map(keys.explain);
    const ignoredKeys = [...new Set(explained.flatMap((each) => each.ignoredKeys))];
    const destination = store.destination(leader);
    return {
      id: leader.id,
      url: leader.url,
      referrer: store.value<string>('SELECT url FROM addresses WHERE id = ?', leader.referrer) ?? null,
      key,
      path: destination.state === 'saved' ? destination.path : null,
      count: folded + 1,
      urls,
      ignoredKeys,
      rule: explained.find((each) => each.strippedByRule)?.rule ?? null,
    };
  });
}
