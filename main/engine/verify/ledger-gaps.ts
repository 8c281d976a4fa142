import type { GapGroup, Verification } from '../../../app/ledger.ts';
import type { Reason } from '../../../app/reasons.ts';
import type { Store } from '../store/store.ts';

export const EXAMPLES_PER_GROUP = 5;

/** Text that only looked like an address is never missed. */
const REAL = "a.source != 'guess'";
const UNWANTED = "a.reason = 'type-not-allowed'";

const tally = (store: Store, shelf: string): number =>
  store.get<{ count: number }>('SELECT count FROM tallies WHERE shelf = ?', shelf)?.count ?? 0;

const examples = (store: Store, where: string, ...values: (string | number)[]): GapGroup['examples'] =>
  store
    .all<GapGroup['examples'][number]>(
      `SELECT a.url, r.url AS referrer FROM addresses a LEFT JOIN addresses r ON r.id = a.referrer
       WHERE ${where} ORDER BY a.id LIMIT ${EXAMPLES_PER_GROUP}`,
      ...values,
    )
    .map(({ url, referrer }) => ({ url, referrer }));

function byReason(store: Store, shelf: string, condition: string = REAL): GapGroup[] {
  const where = `a.shelf = ? AND ${condition}`;
  return store
    .all<{ reason: Reason; count: number; first: number; last: number }>(
      `SELECT a.reason, count(*) AS count, min(a.id) AS first, max(a.id) AS last
       FROM addresses a WHERE ${where} GROUP BY a.reason ORDER BY count DESC`,
      shelf,
    )
    .map(({ reason, count, first, last }) => ({
      reason,
      count,
      examples: examples(store, `${where} AND a.id BETWEEN ? AND ? AND a.reason = ?`, shelf, first, last, reason),
    }));
}

/** What we could not get. This alone decides a run's ending, and it opens no file. */
export function realGaps(store: Store): GapGroup[] {
  const gaps = [
    ...byReason(store, 'failed'),
    ...byReason(store, 'saved', "a.reason = 'render-failed'"),
    ...byReason(store, 'rejected', `${REAL} AND a.use != 'page' AND NOT ${UNWANTED}`),
  ];
  const count = tally(store, 'waiting');
  if (count > 0) gaps.push({ reason: 'not-fetched', count, examples: examples(store, "a.shelf = 'waiting'") });
  return gaps;
}

/** What the copy lacks according to the ledger, without a look at the folder. */
export function ledgerGaps(store: Store): Verification {
  return {
    files: tally(store, 'saved'),
    gaps: realGaps(store),
    brokenOnSite: [
      ...byReason(store, 'broken'),
      ...byReason(store, 'rejected', `${REAL} AND a.use = 'page' AND NOT ${UNWANTED}`),
    ],
    leftOut: [...byReason(store, 'skipped'), ...byReason(store, 'rejected', UNWANTED)],
  };
}
