import { rmSync } from 'node:fs';
import type { RunResult } from '../../../app/progress.ts';
import type { Interruption } from '../crawl/activity.ts';
import { arrangeFiles } from '../mirror/arrange.ts';
import { dateListedFiles } from '../mirror/dates.ts';
import { writeEntryPage } from '../mirror/entry-page.ts';
import { repairLinks } from '../mirror/relink.ts';
import { PARTIAL_FOLDER } from '../mirror/staging.ts';
import { prepareReplay } from '../replay/replay.ts';
import { hasListings } from '../sites/listed-files.ts';
import type { AddressRow, RunRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { judgeOffers } from './judge.ts';
import { whyNotUpdated } from './misses.ts';
import { markNotices } from './notices.ts';
import type { OpenCopy } from './open-copy.ts';
import { closeUpdate } from './update.ts';

/** Leaves the folder readable as it stands: final names, replay, every link to its file or live, and the entry page. */
export async function linkUp(copy: OpenCopy, isFinal: boolean): Promise<void> {
  judgeOffers(copy);
  arrangeFiles(copy);
  await repairLinks(copy, await prepareReplay(copy, isFinal));
  writeEntryPage(copy);
  copy.staging.catchUp();
  if (hasListings(copy.rules.learned)) dateListedFiles(copy);
}

/** Ends the run of one round of an import. Names and links wait for the last. */
export function finishRound(copy: OpenCopy): void {
  judgeOffers(copy);
  if (copy.store.history.isUpdating) closeUpdate(copy);
  copy.staging.catchUp();
}

/** Ends a run's work on the folder. */
export async function finishFolder(copy: OpenCopy): Promise<void> {
  const { store, staging } = copy;
  const hasWorkLeft = (): boolean =>
    store.ledger.counts().waiting > 0 || store.sitemaps.unread(1).length > 0 || !!store.meta.get('import')?.open;
  judgeOffers(copy);
  if (store.history.isUpdating && !hasWorkLeft()) closeUpdate(copy);
  await linkUp(copy, true);
  const run = store.history.open();
  const isCrawl = run?.kind === 'copy' || run?.kind === 'update' || run?.kind === 'import';
  if (run?.kind === 'copy') markNotices(store);
  if (!isCrawl || !hasWorkLeft()) store.history.close();
  if (!hasWorkLeft() && store.ledger.counts().failed === 0)
    rmSync(staging.locate(PARTIAL_FOLDER), { recursive: true, force: true });
}

function whyNothing(store: Store): RunResult['failure'] {
  const [start] = store.addresses.starts();
  const { url, reason, detail, status } = start ? store.addresses.destination(start) : ({} as Partial<AddressRow>);
  return url && reason ? { url, reason, detail: detail ?? undefined, status: status ?? undefined } : undefined;
}

function importSummary(store: Store): RunResult['imported'] {
  const made = store.meta.get('import');
  const absent = made && store.ledger.verification().leftOut.find(({ reason }) => reason === 'not-archived');
  return made && { kind: made.kind, unmatched: made.unmatched, absent: absent?.count ?? 0 };
}

export function resultOf(
  store: Store,
  { update, ...run }: Pick<RunResult, 'elapsedMs' | 'switched'> & { update?: RunRow },
  interruption?: Interruption,
): RunResult {
  const counts = store.ledger.counts();
  const gaps = store.ledger.gaps().reduce((sum, { count }) => sum + count, 0);
  const isUnfinished = counts.waiting > 0 || interruption?.halt !== undefined;
  // The scripts of a page that then failed are nothing to read.
  const isEmpty =
    counts.saved === 0 ||
    (counts.pages === 0 && Iterator.from(store.addresses.starts()).every(({ state }) => state === 'failed'));
  const ending = isUnfinished ? 'stopped' : isEmpty ? 'nothing' : gaps > 0 ? 'gaps' : 'ready';
  const { maxPages, maxSize } = store.ledger.appliedSettings();
  const [limited] = maxPages || maxSize ? store.addresses.withReason('skipped', ['page-limit', 'size-limit']) : [];
  return {
    ...run,
    update: update && store.history.summary(update),
    held: store.offers.countHeld(),
    ending,
    halt: interruption?.halt,
    failure:
      interruption?.failure ?? (ending === 'nothing' ? whyNothing(store) : update && whyNotUpdated(store, update)),
    limit: limited?.reason as RunResult['limit'],
    imported: importSummary(store),
    gaps,
    counts,
    cards: store.cards.open(),
    endedAt: new Date().toISOString(),
  };
}
