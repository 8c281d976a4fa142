import { rmSync } from 'node:fs';
import type { RunResult } from '../../app/progress.ts';
import type { Interruption } from './crawl/crawl.ts';
import { arrangeFiles } from './mirror/arrange.ts';
import { writeEntryPage } from './mirror/entry-page.ts';
import { repairLinks } from './mirror/relink.ts';
import { PARTIAL_FOLDER } from './mirror/staging.ts';
import { isUpdating } from './revise/changes.ts';
import { closeUpdate, takeBackMassChanges } from './revise/update.ts';
import type { AddressRow } from './store/rows.ts';
import type { Store } from './store/store.ts';
import { realGaps } from './verify/ledger-gaps.ts';
import type { Workspace } from './workspace.ts';

/** Leaves the folder readable as it stands: final names, every link to its file or live, and the entry page. */
export async function finishFolder(workspace: Workspace, interruption?: Interruption): Promise<void> {
  const { store, staging } = workspace;
  const hasWorkLeft = store.counts().waiting > 0 || store.value('SELECT 1 FROM sitemaps WHERE done = 0') !== undefined;
  if (isUpdating(store)) {
    takeBackMassChanges(workspace);
    if (!hasWorkLeft || interruption?.halt === 'same-page') closeUpdate(workspace);
  }
  arrangeFiles(workspace);
  await repairLinks(workspace);
  writeEntryPage(workspace);
  staging.commit();
  if (!hasWorkLeft && store.counts().failed === 0)
    rmSync(staging.locate(PARTIAL_FOLDER), { recursive: true, force: true });
}

function whyNothing(store: Store): RunResult['failure'] {
  const start = store.get<AddressRow>("SELECT * FROM addresses WHERE source = 'start' ORDER BY id");
  const { url, reason, detail, status } = start ? store.destination(start) : ({} as Partial<AddressRow>);
  return url && reason ? { url, reason, detail: detail ?? undefined, status: status ?? undefined } : undefined;
}

/** An update in which no start address could be checked has not seen the site. */
function whyNotUpdated(store: Store): RunResult['failure'] {
  const starts = store.all<{ url: string; reason: AddressRow['reason'] }>(
    "SELECT url, iif(kind IN ('kept', 'gone'), changes.reason) AS reason FROM addresses LEFT JOIN changes USING (id) WHERE source = 'start' AND state = 'saved'",
  );
  const [first] = starts;
  return first?.reason && starts.every(({ reason }) => reason) ? { url: first.url, reason: first.reason } : undefined;
}

export function outcomeOf(
  store: Store,
  run: Pick<RunResult, 'elapsedMs' | 'update'>,
  interruption?: Interruption,
): RunResult {
  const counts = store.counts();
  const gaps = realGaps(store).reduce((sum, { count }) => sum + count, 0);
  const isUnfinished = counts.waiting > 0 || interruption?.halt !== undefined;
  const ending = isUnfinished ? 'stopped' : counts.saved === 0 ? 'nothing' : gaps > 0 ? 'gaps' : 'ready';
  const { maxPages, maxSize } = JSON.parse(store.meta('applied') ?? '{}');
  const limitSql = "SELECT reason FROM addresses WHERE shelf = 'skipped' AND reason IN ('page-limit', 'size-limit')";
  return {
    ...run,
    ending,
    halt: interruption?.halt,
    failure: interruption?.failure ?? (ending === 'nothing' ? whyNothing(store) : run.update && whyNotUpdated(store)),
    limit: maxPages || maxSize ? store.value<NonNullable<RunResult['limit']>>(limitSql) : undefined,
    gaps,
    counts,
    cards: store.cards(),
    endedAt: new Date().toISOString(),
  };
}
