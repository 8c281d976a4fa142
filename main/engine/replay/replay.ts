import type { Admitting } from '../admit/admission.ts';
import type { PageTreatment } from '../mirror/documents.ts';
import type { Mirror } from '../mirror/staging.ts';
import { storedCopyOf } from '../render/stored-answers.ts';
import type { Scanner } from '../scanner/scanner.ts';
import { notePages, planReplay } from './plan.ts';

/**
 * Writes what the copy's scripts need in order to run, and returns what link repair is to do to their pages. A copy
 * that needs none of it gets nothing, and does not even load the code that would write it.
 */
export async function prepareReplay(
  copy: Admitting & Mirror & { scanner: Scanner },
  isFinal: boolean,
): Promise<PageTreatment | undefined> {
  await notePages(copy);
  const plan = planReplay(storedCopyOf(copy));
  if (plan.treatments.size === 0 && copy.store.meta.get('replayFolder') === undefined) return undefined;
  const { ReplayFolder } = await import('./replay-folder.ts');
  const folder = new ReplayFolder(copy, plan);
  await folder.write(isFinal);
  return folder;
}
