import { PASSING } from '../download/failures.ts';
import type { FailedPage } from '../store/ledger/gaps.ts';
import { mend, mendRecentFiles, retryFailures } from './actions.ts';
import type { OpenCopy } from './open-copy.ts';
import { undoUpdate } from './undo.ts';
import { beginUpdate, prune } from './update.ts';

export type Job =
  /** Starts a copy, or goes on with whatever was under way. */
  | { kind: 'copy' }
  /** `force` accepts many pages turning into the same one. */
  | { kind: 'update'; force?: boolean }
  /** Only the new settings and actions. */
  | { kind: 'apply' }
  /** Also fetches what the actions ask for, and no more. */
  | { kind: 'errand' }
  | { kind: 'undo' }
  | { kind: 'prune' }
  /** Rebuilds or fetches again the files of these ids, and retries what failed. */
  | { kind: 'repair'; damaged: number[]; failed?: FailedPage[] };

export const usesNetwork = ({ kind }: Job): boolean => ['copy', 'update', 'repair', 'errand'].includes(kind);

/** Turns a job into rows. From here on it is in the store, and any later run finishes it. */
export function prepareJob(copy: OpenCopy, job: Job): void {
  const { store } = copy;
  if (store.meta.get('running')) mendRecentFiles(copy);
  store.meta.set('running', true);
  switch (job.kind) {
    case 'copy':
      return copy.admission.rejudge(PASSING, 'failed');
    case 'update':
      return beginUpdate(copy, job.force ?? false);
    case 'undo':
      return undoUpdate(copy);
    case 'prune':
      return prune(copy);
    case 'repair':
      for (const id of job.damaged) mend(store, id);
      for (const { id, lacks } of job.failed ?? []) store.scripts.markProved(id, lacks);
      store.scripts.markForRepair();
      return retryFailures(store);
    case 'apply':
    case 'errand':
      return;
  }
}
