import type { Switch } from '../../../app/history.ts';
import type { FailedPage } from '../store/ledger/gaps.ts';
import { mend, mendRecentFiles, retryFailures, retryPassing } from './actions.ts';
import type { OpenCopy } from './open-copy.ts';
import { forget, type SwitchJob, switchVersions } from './switches.ts';
import { beginUpdate } from './update.ts';

export type Job =
  /** Starts a copy, or goes on with whatever was under way. */
  | { kind: 'copy' }
  /** `force` takes every new version, but those of edited files. */
  | { kind: 'update'; force?: boolean }
  /** Only the new settings and actions. */
  | { kind: 'apply' }
  /** Also fetches what the actions ask for, and no more. */
  | { kind: 'errand' }
  | SwitchJob
  | { kind: 'forget'; run: number }
  /** Rebuilds or fetches again the files of these ids, and retries what failed. */
  | { kind: 'repair'; damaged: number[]; failed?: FailedPage[] };

/** Turns a job into rows. From here on it is in the store, and any later run finishes it. */
export function prepareJob(copy: OpenCopy, job: Job): Switch['left'] | undefined {
  const { store } = copy;
  if (store.meta.get('running')) mendRecentFiles(copy);
  // A job that is refused leaves no mark.
  const left = prepare(copy, job);
  store.meta.set('running', true);
  return left;
}

function prepare(copy: OpenCopy, job: Job): Switch['left'] | undefined {
  const { store } = copy;
  switch (job.kind) {
    case 'copy':
      return void retryPassing(copy);
    case 'update':
      store.meta.set('import', undefined);
      return void beginUpdate(store, job.force ?? false);
    case 'forget':
      return void forget(copy, job.run);
    case 'repair':
      for (const id of job.damaged) mend(store, id);
      for (const { id, lacks } of job.failed ?? []) store.scripts.markProved(id, lacks);
      store.scripts.markForRepair();
      return void retryFailures(store);
    case 'apply':
    case 'errand':
      return undefined;
    default:
      return switchVersions(copy, job);
  }
}
