import type { RunResult } from '../../../app/progress.ts';
import type { Mirror } from '../mirror/staging.ts';
import { putAt } from '../mirror/versions.ts';
import type { AddressRow, RunRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { retryRechecks } from './actions.ts';
import { NEARLY_ALL } from './judge.ts';
import { listSilentMoves } from './moves.ts';

/** Fewer pages than this that are held or gone are news of the site, even if it has no others. */
const LEAST_MISSES = 3;

/** Queues every address that was ever asked for. Each keeps what it has until something better arrives. */
export function beginUpdate(store: Store, force: boolean): void {
  if (store.history.isUpdating) retryRechecks(store);
  else {
    store.history.begin('update');
    store.sitemaps.markAllUnread();
    store.robots.expire();
    store.scripts.markAllDue();
    store.queue.addAllAgain();
  }
  store.history.amend(store.history.current(), { force: force ? 1 : 0 });
}

export function closeUpdate(copy: Mirror): void {
  const { store, staging } = copy;
  const { id: run } = store.history.current();
  // A redirect that used to end in a saved file does not lose it to one that ends in nothing.
  const misled = store.history.before(run).filter(({ id, wasState }) => {
    const ledOn = wasState === 'redirected' || wasState === 'twin';
    return ledOn && store.addresses.destination(store.addresses.byId(id) as AddressRow).state !== 'saved';
  });
  staging.commit();
  putAt(copy, misled);
  listSilentMoves(store, run);
}

/** An update has not seen the site if it missed nearly every page, or every start address and found nothing new. */
export function whyNotUpdated(store: Store, run: RunRow): RunResult['failure'] {
  const { addresses, history, offers } = store;
  const failureOf = (id: number): RunResult['failure'] => {
    const { kind, reason } = history.changeOf(id, run.id) ?? {};
    const { status, detail } = offers.of(id) ?? {};
    const { url } = addresses.byId(id) as AddressRow;
    const isMissed = reason && reason !== 'edited' && (kind === 'kept' || kind === 'gone');
    return isMissed ? { url, reason, status: status ?? undefined, detail: detail ?? undefined } : undefined;
  };
  const misses = history.misses(run.id);
  const missed = misses.reduce((sum, { count }) => sum + count, 0);
  const { changed, moved, new: added } = history.summary(run);
  if (misses[0] && missed >= Math.max(LEAST_MISSES, NEARLY_ALL * (store.ledger.counts().pages - added)))
    return failureOf(misses[0].id);
  const starts = [...addresses.starts()].filter(({ state }) => state === 'saved');
  const failures = starts.map(({ id }) =>
    offers.of(id)?.capture && !offers.of(id)?.redirectTo ? undefined : failureOf(id),
  );
  return changed + moved + added === 0 && failures.every(Boolean) ? failures[0] : undefined;
}
