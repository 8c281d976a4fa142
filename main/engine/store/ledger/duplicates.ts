import type { LedgerRows } from '../../../../app/ledger.ts';
import type { Address, KeyMaker, UrlKey } from '../../../../app/rules/url-key.ts';
import type { Addresses } from '../addresses.ts';
import type { Database } from '../database.ts';

/** An address that is folded into another. One that the rules leave out anyway is listed as skipped. */
export const IS_VARIANT = "folded = 1 AND state <> 'skipped'";

const SHOWN_VARIANTS = 19;

/** The addresses folded into a key's leader, up to `limit`. */
export const variantsOf = (db: Database, key: string, limit = -1): Address[] =>
  db.column<Address>(`SELECT url FROM addresses WHERE key = ? AND ${IS_VARIANT} LIMIT ?`, key, limit);

/** One row for the group of each of these folded addresses. */
export function duplicateRows(
  db: Database,
  addresses: Addresses,
  keys: KeyMaker,
  variantIds: number[],
): LedgerRows['duplicates'][] {
  return variantIds.flatMap((variantId) => {
    const key = db.value<UrlKey>('SELECT key FROM addresses WHERE id = ? AND folded = 1', variantId);
    const leader = key && addresses.leader(key);
    if (!leader) return [];
    const variants = variantsOf(db, key, SHOWN_VARIANTS);
    const folded =
      variants.length < SHOWN_VARIANTS
        ? variants.length
        : (db.value<number>(`SELECT count(*) FROM addresses WHERE key = ? AND ${IS_VARIANT}`, key) ?? 0);
    const urls = [leader.url, ...variants];
    const explained = urls.map(keys.explain);
    return {
      id: leader.id,
      url: leader.url,
      referrer: addresses.byId(leader.referrer)?.url ?? null,
      key,
      path: addresses.destination(leader).path,
      count: folded + 1,
      urls,
      ignoredKeys: [...new Set(explained.flatMap((each) => each.ignoredKeys))],
      rule: explained.find((each) => each.strippedByRule)?.rule ?? null,
    };
  });
}
