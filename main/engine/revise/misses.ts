import type { RunResult } from '../../../app/progress.ts';
import type { AddressRow, RunRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

/** When this share of its pages is gone or refused, a site is not itself. */
export const NEARLY_ALL = 0.8;
/** Fewer pages than this that are held or gone are news of the site, even if it has no others. */
const LEAST_MISSES = 3;

/** How many saved pages a run found gone or could not take. Those that went `earlier` pile up on any site that lives. */
export function missesOf({ history }: Store, run: number): { fresh: number; earlier: number } {
  const misses = history.misses(run);
  const count = (gone: number): number =>
    misses.reduce((sum, { count, wasGone }) => sum + (wasGone === gone ? count : 0), 0);
  return { fresh: count(0), earlier: count(1) };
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
  const starts = [...addresses.starts()].flatMap(({ id, state }) => (state === 'saved' ? id : []));
  const { changed, moved, new: added } = history.summary(run);
  const hasNews = changed + moved + added > 0;
  const { fresh, earlier } = missesOf(store, run.id);
  const { pages } = store.ledger.counts();
  const isStartMissed = starts.length > 0 && starts.every(failureOf);
  // Only a site that shows life is excused its old losses, and credited with its new pages.
  const showsLife = !isStartMissed && (hasNews || pages - fresh - earlier > starts.length);
  const [missed, of] = showsLife ? [fresh, pages - earlier] : [fresh + earlier, pages - history.countNewPages(run.id)];
  const commonest = history.misses(run.id).find(({ wasGone }) => !(showsLife && wasGone));
  if (commonest && missed >= Math.max(LEAST_MISSES, NEARLY_ALL * of)) return failureOf(commonest.id);
  const hasAnswered = (id: number): boolean => !!offers.of(id)?.capture && !offers.of(id)?.redirectTo;
  return isStartMissed && !hasNews && !starts.some(hasAnswered) ? failureOf(starts[0] as number) : undefined;
}

/** Whether the last update went well and found new pages, as on a site whose old ones expire. */
export function isGrowing(store: Store): boolean {
  const run = store.history.lastUpdate();
  return run !== undefined && store.history.countNewPages(run.id) > 0 && !whyNotUpdated(store, run);
}
