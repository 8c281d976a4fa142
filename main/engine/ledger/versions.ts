import { Refusal } from '../../../app/errors.ts';
import type { Difference, Version } from '../../../app/history.ts';
import { Comparison } from '../compare/comparison.ts';
import { isAvailable } from '../mirror/versions.ts';
import type { AddressRow, CaptureRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

/** In local time unless it says otherwise. A day or a minute means its last moment if `isEnd`, else its first. */
function momentOf(text: string, isEnd: boolean): number {
  const [, day, time = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/.exec(text.toUpperCase()) ?? [];
  // `Date` would take 31 February for a day in March.
  if (!day || !new Date(day).toJSON()?.startsWith(day)) return Number.NaN;
  if (!isEnd) return Date.parse(`${day}T${time}`);
  return Date.parse(day === text ? `${day}T23:59:59.999` : `${day}T${time.replace(/^\d\d:\d\d(?!:)/, '$&:59.999')}`);
}

/** The last run at a typed date, or before it. A number is a run's own. */
export function runAt({ history }: Store, typed: string, isBefore = false): number {
  const text = typed.trim();
  if (/^\d+$/.test(text)) {
    if (history.byId(Number(text))) return Number(text);
    throw new Refusal('bad-input', `This copy has no run ${text}. "sitefold history" lists its runs.`);
  }
  const moment = momentOf(text, !isBefore);
  if (Number.isNaN(moment))
    throw new Refusal('bad-input', `"${text}" is neither a run's number nor a date such as 2031-05-17.`);
  const run = history.lastBefore(isBefore ? moment : moment + 1);
  if (!run)
    throw new Refusal(
      'nothing-to-do',
      `This copy has nothing from ${isBefore ? 'before ' : ''}${text}${isBefore ? '' : ' or before'}.`,
    );
  return run.id;
}

/** The version that the folder showed at the end of a run. Without one, the version that it shows. */
export function versionAt(store: Store, id: number, run?: number): CaptureRow | undefined {
  const [standing] = run === undefined ? [] : store.history.after(run, id);
  const version = store.captures.byId(standing ? standing.wasCapture : store.addresses.byId(id)?.capture);
  return version?.body ? version : undefined;
}

/** Oldest first. */
export function versionsOf(store: Store, id: number): Version[] {
  const [row, offer] = [store.addresses.byId(id), store.offers.of(id)];
  return store.captures.versionsOf(id).map((version) => {
    const { run, fetchedAt, title, type, form, body } = version;
    const state =
      version.id === row?.capture
        ? 'shown'
        : version.id === offer?.capture
          ? 'held'
          : isAvailable({ store }, version)
            ? 'earlier'
            : 'lost';
    const [at, bytes] = [new Date(fetchedAt ?? 0).toISOString(), store.captures.body(body)?.size ?? 0];
    return {
      id: version.id,
      run,
      at,
      title,
      type,
      bytes,
      state,
      isEdit: form === 'edit',
      reason: state === 'held' ? (offer?.reason ?? null) : null,
    };
  });
}

/** How the copy after one run differs from that after another, or from today's. The largest changes come first. */
export function differences(store: Store, from: number, to?: number): Difference[] {
  const comparison = new Comparison(
    store,
    (id) => versionAt(store, id, to),
    (id) => versionAt(store, id, from),
  );
  const found = store.history.after(Math.min(from, to ?? from)).flatMap(({ id }): Difference[] => {
    const { url, origin } = store.addresses.byId(id) as AddressRow;
    const [old, current] = [versionAt(store, id, from), versionAt(store, id, to)];
    if (old?.body === current?.body && old?.snapshot === current?.snapshot) return [];
    if (!old || !current) return [{ url, kind: old ? 'gone' : 'new', amount: 0 }];
    const [before, after] = [comparison.pageOf(old), comparison.pageOf(current)];
    const amount = before && after ? comparison.of(origin, before, after).amount : 1;
    return amount > 0 ? [{ url, kind: 'changed', amount }] : [];
  });
  return found.sort((a, b) => b.amount - a.amount);
}
