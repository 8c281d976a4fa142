import type { Reason } from '../../../app/reasons.ts';
import { Comparison } from '../compare/comparison.ts';
import type { Mirror } from '../mirror/staging.ts';
import { putAt, showing } from '../mirror/versions.ts';
import type { AddressRow, RunRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { judgeMoves } from './moves.ts';
import { type Case, examine, lookOf, weighTogether } from './objections.ts';

/** What was saved under one of these is not worth protecting. */
const STOPGAPS: readonly (Reason | null)[] = ['maybe-as-guest', 'render-failed', 'data-failed', 'same-notice'];

/** An address that only led to a file does not become a page of its own by answering with the site's notice. */
function keepLeadsFromNotices(copy: Mirror, comparison: Comparison, notices: Set<string | undefined>): void {
  const { store } = copy;
  const standings = store.history.before(store.history.current().id).filter(({ id, wasState }) => {
    const row = wasState === 'redirected' || wasState === 'twin' ? store.addresses.byId(id) : undefined;
    const page = row?.state === 'saved' && comparison.pageOf(store.captures.byId(row.capture));
    if (!page || !notices.has(lookOf(row, page))) return false;
    store.history.list(row, null);
    return true;
  });
  putAt(copy, standings);
}

const isOverruled = ({ row, shown }: Case, run: RunRow): boolean =>
  run.force === 1 || STOPGAPS.includes(row.reason) || shown.run === run.id;

/** Shows the versions that nothing speaks against. Where the user has edited the file, that is the objection. */
function showTaken(copy: Mirror, cases: Case[]): void {
  for (const each of cases) if (each.shown.form === 'edit') each.objection ??= 'edited';
  const taken = cases.filter(({ objection }) => !objection);
  const standings = taken.map(({ row, offered }) => showing(row, offered.id));
  const left = new Set(putAt(copy, standings).map(({ url }) => url));
  for (const each of taken) if (left.has(each.row.url)) each.objection = 'edited';
}

function listVerdicts({ history, offers }: Store, cases: Case[], run: RunRow): void {
  const told = new Set<string | undefined>();
  for (const { row, amount, objection: reason, shown, news } of cases) {
    if (reason) {
      offers.hold(row.id, reason);
      history.list(row, amount > 0 ? 'kept' : null, { reason, amount });
    } else {
      if (shown.run !== run.id) history.list(row, amount > 0 && !told.has(news) ? 'changed' : null, { amount });
      if (news) told.add(news);
    }
  }
}

/** Decides which of the new versions the folder shows. The others are held: stored, listed, and one click away. */
export function judgeOffers(copy: Mirror): void {
  const { store, staging } = copy;
  const { captures } = store;
  const unjudged = store.offers.unjudged();
  if (unjudged.length === 0) return;
  staging.commit();
  const run = store.history.current();
  const comparison = new Comparison(store, (id) => captures.latest(id));
  const cases = unjudged.flatMap(({ id, capture, redirectTo }) => {
    const row = store.addresses.byId(id) as AddressRow;
    const [shown, offered] = [captures.byId(row.capture), captures.byId(capture)];
    return shown && offered && redirectTo === null ? examine(store, comparison, row, shown, offered) : [];
  });
  weighTogether(store, comparison, cases);
  for (const each of cases) if (isOverruled(each, run)) each.objection = undefined;
  const held = cases.filter(({ objection }) => objection);
  // Moves are judged while the folder still shows the site as it was.
  const redirects = unjudged.filter(({ redirectTo }) => redirectTo !== null);
  judgeMoves(copy, comparison, redirects, new Set(held.map(({ row }) => row.id)));
  showTaken(copy, cases);
  listVerdicts(store, cases, run);
  staging.commit();
  if (held.length > 0) keepLeadsFromNotices(copy, comparison, new Set(held.map(({ look }) => look)));
  staging.commit();
}
