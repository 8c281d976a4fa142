import { PASSING } from './crawl/failures.ts';
import { mend, mendRecentFiles, retryFailures } from './revise/actions.ts';
import { rejudge } from './revise/rejudge.ts';
import { undoUpdate } from './revise/undo.ts';
import { beginUpdate, prune } from './revise/update.ts';
import type { Workspace } from './workspace.ts';

export type Job =
  /** Starts a copy, or goes on with whatever was under way. */
  | { kind: 'copy' }
  /** `force` accepts many pages turning into the same one. */
  | { kind: 'update'; force?: boolean }
  /** Only the new settings and actions. */
  | { kind: 'apply' }
  | { kind: 'undo' }
  | { kind: 'prune' }
  /** Rebuilds or fetches again the files of these ids, and retries what failed. */
  | { kind: 'repair'; damaged: number[] };

export const usesNetwork = ({ kind }: Job): boolean => kind === 'copy' || kind === 'update' || kind === 'repair';

/** Turns a job into rows. From here on it is in the store, and any later run finishes it. */
export function prepareJob(workspace: Workspace, job: Job): void {
  const { store } = workspace;
  if (store.meta('running')) mendRecentFiles(workspace);
  store.setMeta('running', true);
  switch (job.kind) {
    case 'copy':
      return rejudge(workspace, PASSING, 'failed');
    case 'update':
      return beginUpdate(workspace, job.force ?? false);
    case 'undo':
      return undoUpdate(workspace);
    case 'prune':
      return prune(workspace);
    case 'repair':
      for (const id of job.damaged) mend(store, id);
      return retryFailures(store);
    case 'apply':
      return;
  }
}
