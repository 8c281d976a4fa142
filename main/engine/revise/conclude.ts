import { Refusal } from '../../../app/errors.ts';
import type { Switch } from '../../../app/history.ts';
import type { RunResult } from '../../../app/progress.ts';
import type { Interruption } from '../crawl/activity.ts';
import { isDiskFull } from '../store/faults.ts';
import type { RunRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { finishFolder, resultOf } from './finish.ts';
import type { Job } from './jobs.ts';
import type { OpenCopy } from './open-copy.ts';

const MOST_NAMED = 100;
/** After one of these, the update before it is still the latest news of the copy. */
const SMALL_JOBS: readonly Job['kind'][] = ['apply', 'errand', 'repair', 'accept', 'forget'];

/** What a job has done that the store does not say. */
export interface Account {
  job: Job;
  began: number;
  update?: RunRow;
  /** What a switch of versions could not switch. */
  left?: Switch['left'];
}

/** Stores how a job ended, and lets the copy go. */
export function conclude(
  { store, staging }: OpenCopy,
  { job, began, update, left }: Account,
  interruption?: Interruption,
): RunResult {
  const run = left && store.history.summaries().at(-1);
  const switched = run && { run, left: left.slice(0, MOST_NAMED) };
  const outcome = resultOf(store, { elapsedMs: performance.now() - began, update, switched }, interruption);
  const news = SMALL_JOBS.includes(job.kind) && !update ? store.meta.get('outcome')?.update : outcome.update;
  store.meta.set('outcome', { ...outcome, update: news });
  store.meta.set('running', undefined);
  staging.commit();
  return outcome;
}

/** Back to the last commit. Dropping what came after often frees enough room to link up what is saved. */
export async function concludeOnFullDisk(copy: OpenCopy, account: Account): Promise<RunResult> {
  const { store, staging } = copy;
  const interruption = { halt: 'disk-full' } as const;
  try {
    store.rollBack();
    staging.recover();
    await finishFolder(copy);
    return conclude(copy, account, interruption);
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    store.rollBack();
    return resultOf(store, { elapsedMs: performance.now() - account.began }, interruption);
  }
}

/** For a job that needs no network, which either happens or does not. */
export function fullDiskRefusal(store: Store, runBefore: number | undefined): Refusal {
  store.rollBack();
  const isBegun = store.history.last()?.id !== runBefore;
  const next = isBegun
    ? 'Some files are not switched yet. Free some space, then resume'
    : 'Free some space, then try again';
  return new Refusal('cannot-write', `The disk is full. ${next}. Nothing is lost.`);
}
