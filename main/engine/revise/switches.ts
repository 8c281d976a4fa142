import { Refusal } from '../../../app/errors.ts';
import type { RunKind, Switch } from '../../../app/history.ts';
import type { Settings } from '../../../app/project.ts';
import { counted } from '../../../app/wording.ts';
import { conditionNow } from '../mirror/edits.ts';
import type { Mirror } from '../mirror/staging.ts';
import { leaving, putAt, showing } from '../mirror/versions.ts';
import type { AddressRow, RunRow, Standing } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { NEARLY_ALL } from './judge.ts';
import { redirectOf } from './moves.ts';

/** The jobs that only choose among saved versions. Each is a run, so it can be taken back. */
export type SwitchJob =
  | { kind: 'undo' | 'redo' | 'prune' }
  /** The copy, or only these addresses, as a run left it. */
  | { kind: 'restore'; run: number; ids?: number[] }
  | { kind: 'restore'; version: number }
  /** Without `ids`, every held version but those of edited files. */
  | { kind: 'accept'; ids?: number[] };

type Left = Switch['left'];
type SettingChanges = Record<string, [before: unknown, after: unknown]>;

const nothingToDo = (message: string): Refusal => new Refusal('nothing-to-do', message);
const changesOf = (run?: RunRow): SettingChanges => JSON.parse(run?.settings ?? '{}');

/** Notes the settings that an update changes, so that undoing it takes them back too. */
export function noteSettings({ history }: Store, before: Settings, after: Settings): void {
  const run = history.isUpdating && history.current();
  if (!run) return;
  const changes = changesOf(run);
  for (const name of Object.keys(after) as (keyof Settings)[]) {
    if (JSON.stringify(before[name]) !== JSON.stringify(after[name]))
      changes[name] = [(changes[name] ?? [before[name]])[0], after[name]];
  }
  if (Object.keys(changes).length > 0) history.amend(run, { settings: JSON.stringify(changes) });
}

const targetOf = ({ history }: Store, kind: string): RunRow | undefined =>
  kind === 'undo' ? history.undoable() : kind === 'redo' ? history.redoable() : undefined;

/** The settings as a job of this kind will leave them. One that has been changed again since stays. */
export function settingsAfter(store: Store, kind: string, settings: Settings): Settings {
  const reverted = Object.entries(changesOf(targetOf(store, kind))).flatMap(([name, [before, after]]) =>
    JSON.stringify(settings[name as keyof Settings]) === JSON.stringify(after) ? [[name, before]] : [],
  );
  return { ...settings, ...Object.fromEntries(reverted) };
}

function begin(copy: Mirror, kind: RunKind, target: number | null = null): RunRow {
  copy.staging.commit();
  return copy.store.history.begin(kind, { target });
}

/** `undo` takes back a run, and `redo` takes back an undo. */
function takeBack(copy: Mirror, kind: 'undo' | 'redo'): Left {
  const { store } = copy;
  const { history } = store;
  const target = targetOf(store, kind);
  if (!target) throw nothingToDo(`There is nothing to ${kind}.`);
  const original = kind === 'undo' ? target : (history.byId(target.target) as RunRow);
  const standings = history.before(target.id);
  const run = begin(copy, kind, original.id);
  const reversed = Object.entries(changesOf(target)).map(([name, pair]) => [name, pair.toReversed()]);
  if (reversed.length > 0) history.amend(run, { settings: JSON.stringify(Object.fromEntries(reversed)) });
  history.amend(target, { undone: 1 });
  if (kind === 'redo') history.amend(original, { undone: 0 });
  else if (target.kind === 'update') {
    const altered = new Set(standings.map(({ id }) => id));
    for (const row of history.leftOver(target))
      if (!altered.has(row.id)) standings.push(leaving(row, { wasState: 'waiting' }));
    store.offers.removeFrom(target.id);
    if (target.open) store.queue.removeRechecks();
    if (target.open) store.sitemaps.markAllRead();
  }
  const left = putAt(copy, standings);
  // Versions that were accepted are held again.
  for (const { id, wasCapture, wasRedirectTo, wasStatus } of kind === 'undo' && target.kind === 'accept'
    ? history.before(run.id)
    : []) {
    const reason = history.changeOf(id)?.reason;
    if (reason) store.offers.put(id, { capture: wasCapture, redirectTo: wasRedirectTo, status: wasStatus, reason });
  }
  return left;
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
  const standings = ids ? ids.flatMap((id) => history.after(run, id)) : history.after(run);
  begin(copy, 'restore', run);
  return putAt(copy, standings, ids !== undefined);
}

function accept(copy: Mirror, ids?: number[]): Left {
  const { addresses, captures, offers } = copy.store;
  const notices = [...addresses.withReason('saved', ['same-notice'])].filter(({ id }) => ids?.includes(id) ?? true);
  const standings = (ids ?? offers.held().flatMap(({ id, reason }) => (reason === 'edited' ? [] : id))).flatMap(
    (id): Standing[] => {
      const [row, offer] = [addresses.byId(id), offers.of(id)];
      if (row?.state !== 'saved') return [];
      if (offer?.capture) return [offer.redirectTo ? redirectOf(row, offer) : showing(row, offer.capture)];
      const sites = captures.versionsOf(id).filter(({ form }) => form !== 'edit');
      const version = sites.find((each) => each.id === row.capture) ?? sites.at(-1);
      return version && (version.id !== row.capture || conditionNow(copy, row) !== 'intact')
        ? [showing(row, version.id)]
        : [];
    },
  );
  if (standings.length + notices.length === 0)
    throw nothingToDo(ids ? 'No new version of that is held back.' : 'No new version is held back.');
  begin(copy, 'accept');
  for (const row of notices) addresses.markAmiss(row, null, 'keep');
  return putAt(copy, standings, ids !== undefined);
}

/** Takes the files that are no longer on the site out of the folder. */
function prune(copy: Mirror): Left {
  const { store } = copy;
  const gone = store.files.gone();
  if (gone.length === 0) throw nothingToDo('Nothing in this copy is marked as gone from the site.');
  const [pages, all] = [gone.filter(({ type }) => type === 'text/html').length, store.ledger.counts().pages];
  if (pages > 0 && pages >= NEARLY_ALL * all) {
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
