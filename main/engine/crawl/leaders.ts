import type { UrlKey } from '../../../app/rules/url-key.ts';
import { changeAddress, rankOf } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

/** After this many addresses of one key have failed, the others are not tried. */
const MOST_TRIES = 3;

const GROUP = `SELECT * FROM addresses WHERE key = ?1 AND folded = 0 UNION ALL SELECT * FROM addresses WHERE key = ?1 AND folded = 1`;

/** A redirect within its own key leads nowhere. */
const BEST = `
  WITH members AS (${GROUP})
  SELECT * FROM members member ORDER BY CASE
    WHEN state = 'saved' THEN gone
    WHEN state IN ('redirected', 'twin') THEN iif((SELECT key FROM addresses WHERE id = member.redirectTo) = ?1, 7, 2)
    WHEN state = 'waiting' THEN iif((SELECT count(*) FROM members WHERE state IN ('failed', 'rejected')) < ${MOST_TRIES}, 3, 5)
    WHEN state IN ('failed', 'rejected') THEN 4
    ELSE 6 END, id LIMIT 1`;

export const countVariants = (store: Store, key: UrlKey, upTo: number): number =>
  store.value<number>(
    // SQLite would plan the query afresh for each bound limit.
    `SELECT count(*) FROM (SELECT 1 FROM addresses WHERE key = ? AND folded = 1 LIMIT ${upTo})`,
    key,
  ) ?? 0;

/** Whether a further address of this key could still get its turn. */
export const hasTriesLeft = (store: Store, key: UrlKey): boolean =>
  countVariants(store, key, MOST_TRIES + 1) <= MOST_TRIES;

/**
 * Chooses the one address that stands for a key: a saved one, else the first that is still to be tried.
 * Returns it, and the one it replaces. Their files are the caller's to move.
 */
export function electLeader(store: Store, key: UrlKey): { leader?: AddressRow; former?: AddressRow } {
  const leader = store.get<AddressRow>(BEST, key);
  if (!leader?.folded) return { leader };
  const former = store.leader(key);
  const wasQueued = (former?.queued ?? 0) > 0 && former?.state !== 'waiting';
  if (former) changeAddress(store, former, { folded: 1, queued: 0 });
  const leadsOn = leader.state === 'redirected' || leader.state === 'twin';
  const state = leadsOn && store.address(leader.redirectTo ?? 0)?.key === key ? 'waiting' : leader.state;
  changeAddress(store, leader, { folded: 0, state, queued: state === 'waiting' || wasQueued ? rankOf(leader) : 0 });
  return { leader, former };
}
