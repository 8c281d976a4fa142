import type { Switch } from '../../../app/history.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import { counted } from '../../../app/wording.ts';
import { conditionNow } from '../mirror/edits.ts';
import type { Mirror } from '../mirror/staging.ts';
import { leaving, putAt, showing } from '../mirror/versions.ts';
import { LONGEST_CHAIN } from '../store/addresses.ts';
import type { AddressRow, Standing, State } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { judgeOffers } from './judge.ts';
import { isGrowing, NEARLY_ALL } from './misses.ts';
import { redirectOf } from './moves.ts';
import { begin, goBack, nothingToDo, takeBack } from './undo.ts';

/** The jobs that only choose among saved versions. Each is a run, so it can be taken back. */
export type SwitchJob =
  | { kind: 'undo' | 'redo' | 'prune' }
  /** The copy, or only these addresses, as a run left it. */
  | { kind: 'restore'; run: number; ids?: number[] }
  | { kind: 'restore'; version: number }
  /** Without `ids`, every held version but those of edited files. */
  | { kind: 'accept'; ids?: number[] };

type Left = Switch['left'];

/** Where an address stood after a run, and those that it then led through to its file. */
function wayAt({ addresses, history }: Store, run: number, first: number): Standing[] {
  const way: Standing[] = [];
  for (let id: number | null = first, step = 0; id !== null && step < LONGEST_CHAIN; step++) {
    const row = addresses.byId(id) as AddressRow;
    const [then] = history.after(run, id);
    const [state, to]: [State, number | null] = then
      ? [then.wasState, then.wasRedirectTo]
      : [row.state, row.redirectTo];
    if (state === 'saved')
      return [...way, then ?? { ...showing(row, row.capture as number), wasGone: row.gone, wasRedirectTo: to }];
    if (then) way.push(then);
    id = to;
  }
  throw nothingToDo(`The copy did not have ${addresses.byId(first)?.url} after run ${run}.`);
}

function restore(copy: Mirror, job: Extract<SwitchJob, { kind: 'restore' }>): Left {
  const { addresses, captures, history } = copy.store;
  if ('version' in job) {
    const version = captures.byId(job.version);
    if (!version?.body) throw nothingToDo('This copy has no such version.');
    begin(copy, 'restore');
    return putAt(copy, [showing(addresses.byId(version.address) as AddressRow, version.id)], true);
  }
  const { run, ids } = job;
  if (!history.byId(run)) throw nothingToDo(`This copy has no run ${run}.`);
  if (ids) {
    judgeOffers(copy);
    const standings = new Map(ids.flatMap((id) => wayAt(copy.store, run, id)).map((each) => [each.id, each]));
    begin(copy, 'restore', run);
    return putAt(copy, [...standings.values()], true);
  }
  return goBack(copy, 'restore', run, () => history.after(run));
}

/** What taking the site's version of a saved file comes to, if anything. */
function sitesVersion(copy: Mirror, id: number): Standing[] {
  const { addresses, captures, offers } = copy.store;
  const [row, offer] = [addresses.byId(id), offers.of(id)];
  if (row?.state !== 'saved') return [];
  if (offer?.capture) return [offer.redirectTo ? redirectOf(row, offer) : showing(row, offer.capture)];
  const sites = captures.versionsOf(id).filter(({ form }) => form !== 'edit');
  const version = sites.find((each) => each.id === row.capture) ?? sites.at(-1);
  const differs = version && (version.id !== row.capture || conditionNow(copy, row) !== 'intact');
  return differs ? [showing(row, version.id)] : [];
}

function accept(copy: Mirror, ids?: number[]): Left {
  const { addresses, offers } = copy.store;
  judgeOffers(copy);
  const notices = [...addresses.withReason('saved', ['same-notice'])].filter(({ id }) => ids?.includes(id) ?? true);
  const wanted = new Set(ids ?? offers.held().flatMap(({ id, reason }) => (reason === 'edited' ? [] : id)));
  const standings = [...wanted].flatMap((id) => sitesVersion(copy, id));
  if (standings.length + notices.length === 0)
    throw nothingToDo(ids ? 'No new version of that is held back.' : 'No new version is held back.');
  begin(copy, 'accept');
  for (const row of notices) addresses.markAmiss(row, null, 'keep');
  return putAt(copy, standings, ids !== undefined);
}

/** Takes the files that are no longer on the site out of the folder. */
function prune(copy: Mirror): Left {
  const { store } = copy;
  judgeOffers(copy);
  const gone = store.files.gone();
  if (gone.length === 0) throw nothingToDo('Nothing in this copy is marked as gone from the site.');
  const [pages, all] = [gone.filter(({ type }) => isPageType(type ?? '')).length, store.ledger.counts().pages];
  if (pages > 0 && pages >= NEARLY_ALL * all && !isGrowing(store)) {
    throw nothingToDo(
      `${pages} of ${counted(all, 'page')} are gone, so the site may be down or have moved. Nothing was removed.`,
    );
  }
  begin(copy, 'prune');
  const pruned = (row: AddressRow): Standing => leaving(row, { wasState: 'skipped', wasReason: 'pruned' });
  const ids = new Set(gone.map(({ id }) => id));
  const twins = [...store.addresses.leadingOn('twin')].filter(({ redirectTo }) => ids.has(redirectTo ?? 0));
  return putAt(copy, [
    ...gone.map((row) =>
      row.redirectTo
        ? leaving(row, { wasState: 'redirected', wasRedirectTo: row.redirectTo, wasStatus: 301 })
        : pruned(row),
    ),
    ...twins.map(pruned),
  ]);
}

export function switchVersions(copy: Mirror, job: SwitchJob): Left {
  // The last one was cut short, and finishing the folder is all that is left of it.
  if (copy.store.history.open()?.kind === job.kind && job.kind !== 'restore' && !('ids' in job && job.ids)) return [];
  switch (job.kind) {
    case 'undo':
    case 'redo':
      return takeBack(copy, job.kind);
    case 'restore':
      return restore(copy, job);
    case 'accept':
      return accept(copy, job.ids);
    case 'prune':
      return prune(copy);
  }
}

/** The only thing that deletes versions. The copy as `run` left it becomes the oldest that can be restored. */
export function forget({ store, staging }: Mirror, run: number): void {
  if (!store.history.byId(run)) throw nothingToDo(`This copy has no run ${run}.`);
  for (const file of store.history.forget(run)) staging.takeOut(file);
  staging.commit();
  store.scrub.freeSpace();
}
