import type { Settings } from '../../../app/project.ts';
import type { Reason } from '../../../app/reasons.ts';
import { readmitEntries } from '../crawl/sitemap-entries.ts';
import { arrangeFiles } from '../mirror/arrange.ts';
import type { Workspace } from '../workspace.ts';
import { rejudge, rejudgeQueue } from './rejudge.ts';
import { rekey } from './rekey.ts';

type Name = keyof Settings;

const KEYS: Name[] = ['stripQuery', 'keepTrackingKeys', 'foldUrls', 'hostAliases'];
const SCOPE: Name[] = [...KEYS, 'scope', 'filters', 'depth', 'allowedHosts'];
/** Settings that a run takes on without dropping what is in flight. */
const PACE: Name[] = ['connections', 'gentle', 'maxRate', 'timeout', 'retries'];

/** For a setting that changes, the skips that it may have caused. */
const SKIPS: [Name[], Reason[]][] = [
  [SCOPE, ['out-of-scope', 'filter', 'depth']],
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
 * Brings the rows and the folder in line with the workspace's settings, without the network. The store learns that
 * this is done only at the end, so after a kill the next run does it again. Returns whether anything had changed.
 */
export function applyRules(workspace: Workspace): boolean {
  const { store, settings, admission } = workspace;
  const changed = changedBetween(JSON.parse(store.meta('applied') ?? '{}'), settings);
  const anyOf = (names: Name[]): boolean => names.some((name) => changed.includes(name));
  if (changed.length === 0) return false;
  if (store.value('SELECT 1 FROM addresses')) {
    // A kill half-way must not be taken for "nothing changed" if the settings are then put back.
    store.setMeta('applied', undefined);
    if (anyOf(KEYS)) {
      rekey(workspace);
      arrangeFiles(workspace);
    }
    admission.reset();
    if (anyOf(SCOPE)) rejudgeQueue(workspace);
    rejudge(
      workspace,
      SKIPS.flatMap(([names, reasons]) => (anyOf(names) ? reasons : [])),
      'skipped',
      // A filter on size or type spoke after the request, and would only say so again.
      (row) => row.reason === 'filter' && row.status !== null && !anyOf(['filters', 'foldUrls']),
    );
    if (anyOf(['allowTypes'])) rejudge(workspace, ['type-not-allowed'], 'rejected');
    if (anyOf(['strictSitemaps', 'allowedHosts', 'hostAliases'])) readmitEntries(workspace);
  }
  store.setMeta('applied', JSON.stringify(settings));
  return true;
}
