import type { Mirror } from '../mirror/staging.ts';
import { putAt } from '../mirror/versions.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { retryRechecks } from './actions.ts';
import { listSilentMoves } from './moves.ts';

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
