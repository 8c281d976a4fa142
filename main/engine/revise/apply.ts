import type { Settings } from '../../../app/project.ts';
import type { Reason } from '../../../app/reasons.ts';
import { holds } from '../../../app/rules/learned.ts';
import { SCOPE_SETTINGS } from '../../../app/rules/scope.ts';
import { readmitEntries } from '../admit/sitemap-entries.ts';
import { dropFormerStarts } from '../admit/starts.ts';
import { arrangeFiles } from '../mirror/arrange.ts';
import { setAside } from '../mirror/versions.ts';
import type { AddressRow } from '../store/rows.ts';
import type { OpenCopy } from './open-copy.ts';

type Name = keyof Settings;

const KEYS: Name[] = ['stripQuery', 'keepTrackingKeys', 'foldUrls', 'hostAliases', 'everything', 'included'];
const SCOPE: Name[] = [...KEYS, 'linkedFiles', ...SCOPE_SETTINGS];
/** Settings that a run takes on without dropping what is in flight. */
const PACE: Name[] = ['connections', 'gentle', 'maxRate', 'timeout', 'retries'];

/** For a setting that changes, the skips that it may have caused. */
const SKIPS: [Name[], Reason[]][] = [
  [SCOPE, ['out-of-scope', 'filter', 'depth']],
  [[...SCOPE_SETTINGS], ['page-elsewhere']],
  [['obeyRobots'], ['robots']],
  [['maxPages'], ['page-limit']],
  [['maxSize'], ['size-limit']],
  [['maxFileSize'], ['file-too-large']],
];

const changedBetween = (a: Partial<Settings>, b: Settings): Name[] =>
  (Object.keys(b) as Name[]).filter((name) => JSON.stringify(a[name]) !== JSON.stringify(b[name]));

export const changesOnlyPace = (a: Settings, b: Settings): boolean =>
  changedBetween(a, b).every((name) => PACE.includes(name));

/**
 * Brings the rows and the folder in line with the copy's settings, without the network. The store learns that
 * this is done only at the end, so after a kill the next run does it again. Returns whether anything had changed.
 */
export function applyRules(copy: OpenCopy): boolean {
  const { store, staging, rules, admission } = copy;
  const { settings } = rules;
  const changed = changedBetween(store.ledger.appliedSettings(), settings);
  // Keys that the copy has learned are applied as a rule of the user's would be.
  if (store.meta.get('keysAreStale')) changed.push('stripQuery');
  const anyOf = (names: Name[]): boolean => names.some((name) => changed.includes(name));
  if (changed.length === 0) return false;
  if (store.addresses.lastId() > 0) {
    // A kill half-way must not be taken for "nothing changed" if the settings are then put back.
    store.meta.set('applied', undefined);
    if (anyOf(KEYS)) {
      staging.commit();
      // A merged file is set aside, not deleted, so taking the rule away brings it back without the network.
      for (const row of store.keys.rekey(rules.keys.keyOf)) setAside(copy, row);
      if (store.history.isUpdating) store.queue.addRenamed();
      arrangeFiles(copy);
    }
    admission.reset();
    if (anyOf(['startUrls'])) dropFormerStarts(copy);
    if (anyOf(SCOPE)) admission.rejudgeQueue();
    admission.rejudge(
      SKIPS.flatMap(([names, reasons]) => (anyOf(names) ? reasons : [])),
      'skipped',
      // A filter on size or type spoke after the request, and would only say so again.
      (row) => row.reason === 'filter' && row.status !== null && !anyOf(['filters', 'foldUrls']),
    );
    if (anyOf(['everything', 'included'])) {
      const stands = ({ rule }: AddressRow): boolean => holds(settings, rule ?? '');
      admission.rejudge(['clutter', 'endless', 'same-as-canonical'], 'skipped', stands);
      admission.rejudge(['too-much-elsewhere'], 'skipped', ({ rule }) => !settings.included.includes(rule ?? ''));
    }
    if (anyOf(['maxFileSize', 'maxFileMinutes'])) admission.rejudge(['past-size-limit', 'past-time-limit'], 'failed');
    if (anyOf(['allowTypes'])) admission.rejudge(['type-not-allowed'], 'rejected');
    if (anyOf(['strictSitemaps', 'allowedHosts', 'hostAliases'])) readmitEntries(copy);
  }
  store.meta.set('keysAreStale', undefined);
  store.meta.set('applied', JSON.stringify(settings));
  return true;
}
