import { Refusal } from '../../../app/errors.ts';
import type { RunKind, Switch } from '../../../app/history.ts';
import type { Settings } from '../../../app/project.ts';
import type { Mirror } from '../mirror/staging.ts';
import { leaving, putAt } from '../mirror/versions.ts';
import type { RunRow, Standing } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { judgeOffers } from './judge.ts';

type SettingChanges = Record<string, [before: unknown, after: unknown]>;

export const nothingToDo = (message: string): Refusal => new Refusal('nothing-to-do', message);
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

function targetOf({ history }: Store, kind: string): RunRow | undefined {
  if (history.open()?.kind === kind) return undefined;
  return kind === 'undo' ? history.undoable() : kind === 'redo' ? history.redoable() : undefined;
}

/** The settings as a job of this kind will leave them. One that has been changed again since stays. */
export function settingsAfter(store: Store, kind: string, settings: Settings): Settings {
  const reverted = Object.entries(changesOf(targetOf(store, kind))).flatMap(([name, [before, after]]) =>
    JSON.stringify(settings[name as keyof Settings]) === JSON.stringify(after) ? [[name, before]] : [],
  );
  return { ...settings, ...Object.fromEntries(reverted) };
}

/** Begins a run that chooses among versions. What a killed update had fetched is settled first, as that update's doing. */
export function begin(copy: Mirror, kind: RunKind, target: number | null = null): RunRow {
  judgeOffers(copy);
  copy.staging.commit();
  return copy.store.history.begin(kind, { target });
}

/** Withdraws what an update was offered and had still to do. Returns the addresses that it met in vain. */
function callOff({ history, offers, queue, sitemaps }: Store, update: RunRow, isUnfinished: boolean): Standing[] {
  offers.removeFrom(update.id);
  if (isUnfinished) {
    queue.removeRechecks();
    sitemaps.markAllRead();
  }
  return Array.from(history.leftOver(update), (row) => leaving(row, { wasState: 'waiting' }));
}

/** Takes the whole copy back, which ends any update under way. `undone` is an update that is taken back with it. */
export function goBack(
  copy: Mirror,
  kind: RunKind,
  target: number | null,
  standingsOf: () => Standing[],
  undone?: RunRow,
): Switch['left'] {
  const { store } = copy;
  const { history } = store;
  const underWay = history.isUpdating ? history.current() : undefined;
  const isUnfinished = underWay !== undefined || history.hasUpdateLeft;
  begin(copy, kind, target);
  const inVain = [underWay, undone].flatMap((update) => (update ? callOff(store, update, isUnfinished) : []));
  return putAt(copy, [...new Map([...inVain, ...standingsOf()].map((each) => [each.id, each])).values()]);
}

/** The versions that undoing an accept has just taken out of the folder. */
function holdAgain({ captures, history, offers }: Store): void {
  for (const { id, wasCapture: capture, wasRedirectTo, wasStatus } of history.before(history.current().id)) {
    const reason = history.changeOf(id, captures.byId(capture)?.run)?.reason ?? history.changeOf(id)?.reason;
    if (reason) offers.put(id, { capture, redirectTo: wasRedirectTo, status: wasStatus, reason });
  }
}

/** `undo` takes back a run, and `redo` takes back an undo. */
export function takeBack(copy: Mirror, kind: 'undo' | 'redo'): Switch['left'] {
  const { store } = copy;
  const { history } = store;
  const target = targetOf(store, kind);
  if (!target) throw nothingToDo(`There is nothing to ${kind}.`);
  const original = kind === 'undo' ? target.id : target.target;
  const update = target.kind === 'update' ? target : undefined;
  const left = goBack(copy, kind, original, () => history.before(target.id), update);
  const reversed = Object.entries(changesOf(target)).map(([name, pair]) => [name, pair.toReversed()]);
  if (reversed.length > 0) history.amend(history.current(), { settings: JSON.stringify(Object.fromEntries(reversed)) });
  history.amend(target, { undone: 1 });
  const redone = kind === 'redo' && history.byId(original);
  if (redone) history.amend(redone, { undone: 0 });
  if (target.kind === 'accept') holdAgain(store);
  return left;
}
