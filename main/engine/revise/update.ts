import { posix } from 'node:path';
import { Refusal } from '../../../app/errors.ts';
import { isMassChange } from '../commit/guard.ts';
import { discardFile, retireFile } from '../mirror/retire.ts';
import { type Mirror, UNDO_FOLDER } from '../mirror/staging.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { restoreRow } from './undo.ts';

/** Queues every address that was ever asked for. Each keeps what it has until something better arrives. */
export function beginUpdate({ store, staging }: Mirror, force: boolean): void {
  const last = store.meta.get('update');
  if (last?.open) {
    store.meta.set('update', { ...last, force });
    return;
  }
  staging.takeOut(UNDO_FOLDER);
  store.changes.clear();
  store.sitemaps.markAllUnread();
  store.robots.expire();
  store.scripts.markAllDue();
  store.queue.addAllAgain();
  const lastId = store.addresses.lastId();
  store.meta.set('update', { startedAt: new Date().toISOString(), lastId, open: true, force });
}

/** The first pages to turn into one and the same looked like ordinary changes. They get their old selves back. */
export function takeBackMassChanges(copy: Mirror): void {
  const { store, staging } = copy;
  if (store.meta.get('update')?.force) return;
  staging.commit();
  for (const change of store.changes.all()) {
    if (
      change.kind !== 'changed' ||
      !change.likeness ||
      !isMassChange(store, store.changes.countAlike(change.likeness))
    )
      continue;
    restoreRow(copy, change);
    store.changes.relabel(change.id, 'kept', 'same-page');
  }
}

const nameOf = ({ url }: AddressRow): string => posix.basename(new URL(url).pathname);

/** A redirect to a sign-in, an error or a maintenance notice does not show that a page is gone, so it is not pruned. */
const isTemporary = ({ state, reason, url }: AddressRow): boolean =>
  (state === 'failed' && reason !== 'not-found') ||
  /\/(?:maintenance|offline|unavailable)(?:\.\w+|\/)?(?:\?|$)/i.test(url);

/** A saved address that now redirects hands over only to a new file of its own kind that no other address leads to. */
function handOverMoved(copy: Mirror): void {
  const { store } = copy;
  const moved = store.files.gone().filter(({ id }) => store.changes.of(id)?.reason === 'moved');
  const successors = moved.map((row) => store.addresses.destination(store.addresses.byId(row.redirectTo ?? 0) ?? row));
  const claims = new Map<number, number>();
  for (const { id } of successors) claims.set(id, (claims.get(id) ?? 0) + 1);
  for (const [at, row] of moved.entries()) {
    const next = successors[at] as AddressRow;
    const isNew = store.changes.of(next.id)?.kind === 'new';
    const isSamePage =
      next.content === row.content ||
      (isNew &&
        next.type === row.type &&
        (row.type === 'text/html' ? next.title === row.title : nameOf(next) === nameOf(row)));
    if (isTemporary(next)) {
      store.changes.relabel(row.id, 'kept', next.reason ?? 'error-page');
      store.addresses.markGone(row, false);
      continue;
    }
    if (
      next.state !== 'saved' ||
      next.gone ||
      !isSamePage ||
      (claims.get(next.id) !== 1 && next.content !== row.content)
    )
      continue;
    store.changes.relabel(row.id, 'changed');
    retireFile(copy, row, false);
    store.changes.relabel(row.id, null);
    store.addresses.markRedirected(row, row.redirectTo, { status: 302 });
    store.responses.keep(row.id, { location: store.addresses.byId(row.redirectTo ?? 0)?.url ?? next.url });
  }
}

/** A redirect that used to end in a saved file does not lose it to one that ends in nothing. */
function keepOldRedirects(store: Store): void {
  for (const change of store.changes.all()) {
    const row = store.addresses.byId(change.id) as AddressRow;
    const { state, redirectTo }: AddressRow = JSON.parse(change.before);
    const ledOn = change.kind === null && (state === 'redirected' || state === 'twin');
    if (ledOn && store.addresses.destination(row).state !== 'saved')
      store.changes.restoreRow(row, { state, redirectTo });
  }
}

export function closeUpdate(copy: Mirror): void {
  const { store, staging } = copy;
  const update = store.meta.get('update');
  if (!update) return;
  staging.commit();
  store.queue.removeRechecks();
  handOverMoved(copy);
  keepOldRedirects(store);
  store.meta.set('update', { ...update, open: false });
}

/** Removes the saved files that are no longer on the site. */
export function prune(copy: Mirror): void {
  const { store } = copy;
  const gone = store.files.gone();
  if (gone.length === 0) throw new Refusal('nothing-to-do', 'Nothing in this copy is marked as gone from the site.');
  for (const row of gone) {
    discardFile(copy, row);
    if (row.redirectTo !== null) store.addresses.markRedirected(row, row.redirectTo);
    else store.addresses.markUnsaved(row, 'skipped', { reason: 'pruned' });
    store.changes.remove(row.id);
  }
  for (const twin of store.addresses.leadingOn('twin')) {
    if (store.addresses.byId(twin.redirectTo)?.state !== 'saved') store.queue.addAfresh(twin);
  }
}
