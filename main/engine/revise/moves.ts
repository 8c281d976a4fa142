import { posix } from 'node:path';
import { BROKEN_ON_SITE } from '../../../app/reasons.ts';
import { Comparison } from '../compare/comparison.ts';
import { blocksOf, shareKept } from '../compare/own-text.ts';
import type { Mirror } from '../mirror/staging.ts';
import { leaving, putAt } from '../mirror/versions.ts';
import type { AddressRow, OfferRow, Standing } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

/** With this share of its own text, a page at another address is the same page. */
const SAME_PAGE = 0.5;
/** A page is looked for by so many of its longest blocks. */
const TELLING_BLOCKS = 5;
const PERMANENT = new Set<number | null>([301, 308]);

const nameOf = ({ url }: AddressRow): string => posix.basename(new URL(url).pathname);

/** How much a file changed on its way to `next`. Undefined if that is another one, whatever its title. */
function changeOnMoving(store: Store, comparison: Comparison, row: AddressRow, next: AddressRow): number | undefined {
  const [old, current] = [store.captures.byId(row.capture), store.captures.latest(next.id)];
  if (old?.body === current?.body && old?.snapshot === current?.snapshot) return 0;
  const [before, after] = [comparison.pageOf(old), comparison.pageOf(current)];
  if (!before || !after) {
    const isNew = store.history.changeOf(next.id, store.history.current().id)?.kind === 'new';
    return !before && isNew && next.type === row.type && nameOf(next) === nameOf(row) ? 1 : undefined;
  }
  const own = comparison.ownText(row.origin, before);
  return shareKept(own, blocksOf(after)) >= SAME_PAGE ? comparison.of(row.origin, before, after).amount : undefined;
}

export const redirectOf = (row: AddressRow, { capture, redirectTo, status }: OfferRow): Standing =>
  leaving(row, { wasState: 'redirected', wasCapture: capture, wasRedirectTo: redirectTo, wasStatus: status });

/** A saved address that now redirects hands its file over only to the same page. `held` ids keep their old versions. */
export function judgeMoves(copy: Mirror, comparison: Comparison, redirects: OfferRow[], held: Set<number>): void {
  const { store } = copy;
  const { addresses, history, offers } = store;
  for (const offer of redirects) {
    const row = addresses.byId(offer.id) as AddressRow;
    const next = addresses.destination(addresses.byId(offer.redirectTo) as AddressRow);
    if (next.queued) continue;
    const isThere = next.state === 'saved' && !next.gone && next.id !== row.id && !held.has(next.id);
    const amount = isThere ? changeOnMoving(store, comparison, row, next) : undefined;
    if (amount !== undefined && putAt(copy, [redirectOf(row, offer)]).length === 0) {
      history.list(row, null);
      history.list(next, 'moved', { amount, movedFrom: row.id });
    } else if (next.state === 'failed' && next.reason && !BROKEN_ON_SITE.includes(next.reason)) {
      offers.put(row.id, { reason: next.reason, status: next.status });
      history.list(row, 'kept', { reason: next.reason });
    } else if (amount !== undefined || !PERMANENT.has(offer.status)) {
      const reason = amount === undefined ? 'redirects-for-now' : 'edited';
      offers.hold(row.id, reason);
      history.list(row, 'kept', { reason });
    } else {
      history.willAlter(row);
      history.list(row, 'gone', { reason: 'moved' });
      addresses.markGone(row, true, offer.redirectTo);
      offers.remove(row.id);
    }
  }
}

/** A page that went in this run, and a new one with its text, are listed as one. The old file stays until it is pruned. */
export function listSilentMoves(store: Store, run: number): void {
  const { addresses, captures, history } = store;
  const gone = history.listed(run, 'gone').filter((id) => history.changeOf(id, run)?.wasGone === 0);
  if (gone.length === 0) return;
  const comparison = new Comparison(store, (id) => captures.latest(id));
  const tellingBlocks = (row: AddressRow): string[] => {
    const page = comparison.pageOf(captures.byId(row.capture));
    return page
      ? comparison
          .ownText(row.origin, page)
          .sort((a, b) => b.length - a.length)
          .slice(0, TELLING_BLOCKS)
      : [];
  };
  const newcomers = new Map<string, number>();
  for (const id of history.listed(run, 'new')) {
    for (const block of tellingBlocks(addresses.byId(id) as AddressRow)) newcomers.set(block, id);
  }
  for (const row of newcomers.size > 0 ? gone.flatMap((id) => addresses.byId(id) ?? []) : []) {
    for (const id of new Set(tellingBlocks(row).flatMap((block) => newcomers.get(block) ?? []))) {
      const next = addresses.byId(id) as AddressRow;
      const amount =
        history.changeOf(id, run)?.kind === 'new' ? changeOnMoving(store, comparison, row, next) : undefined;
      if (amount === undefined) continue;
      history.list(row, null);
      history.list(next, 'moved', { amount, movedFrom: row.id });
      break;
    }
  }
}
