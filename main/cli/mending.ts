import { Refusal } from '../../app/errors.ts';
import type { Verification } from '../../app/ledger.ts';
import { counted } from '../../app/wording.ts';
import { readProject } from '../engine/project.ts';
import type { Job } from '../engine/run.ts';
import { verifyCopy } from '../engine/verify/verify.ts';
import { findAddress } from '../service/find-address.ts';
import { readStore } from '../service/project-access.ts';
import { commandOn, indented } from './advice.ts';
import { planContinuing } from './copying.ts';
import { runAndSumUp, runJob, type TakeThread } from './run-job.ts';
import { withStatus } from './status-line.ts';
import { gapSections, savedSentence } from './summary.ts';
import { EXIT, interruption, type Line, print, printJson, styled } from './terminal.ts';

const planUnchanged = (dir: string, job: Job) => planContinuing(dir, job, { settings: {}, names: 'flag' }, {});

function verdict({ files, gaps }: Verification): Line {
  if (files === 0) return styled('red', 'The copy holds no files');
  const count = gaps.reduce((sum, group) => sum + group.count, 0);
  const checked = `${counted(files, 'file')} checked`;
  return count
    ? styled('yellow', `${checked}: ${counted(count, 'gap')}`)
    : styled('green', `${checked}: the copy is whole`);
}

export async function verify(
  dir: string,
  { repair, json }: { repair?: boolean; json?: boolean },
  takeThread: TakeThread,
): Promise<number> {
  const { settings } = readProject(dir);
  const check = () => withStatus('Checking', (onProgress) => verifyCopy(dir, onProgress));
  let result = await check();
  if (repair && result.gaps.length > 0) {
    const interrupted = interruption();
    await runJob(await planUnchanged(dir, { kind: 'repair', damaged: result.damaged }), takeThread, interrupted);
    if (interrupted.aborted) return EXIT.interrupted;
    result = await check();
  }
  const { damaged: _, ...verification } = result;
  const ok = result.files > 0 && result.gaps.length === 0;
  if (json) printJson({ ok, ...verification });
  else print([verdict(result), ...gapSections(result, { dir, settings })]);
  return ok ? EXIT.done : EXIT.failed;
}

export async function keep(
  dir: string,
  urls: string[],
  { json }: { json?: boolean },
  takeThread: TakeThread,
): Promise<number> {
  const plan = await planUnchanged(dir, { kind: 'copy' });
  const ids = await readStore(dir, (store) =>
    urls.map((typed) => {
      const { url, row } = findAddress(store, plan.project.settings, typed);
      if (row?.state === 'rejected') return row.id;
      throw new Refusal('nothing-to-do', `${url} was not rejected for its type. See: ${commandOn(dir, 'why', [url])}`);
    }),
  );
  return runAndSumUp({ ...plan, actions: [{ kind: 'keep-anyway', ids }] }, json, takeThread);
}

export async function tidy(
  dir: string,
  kind: 'undo' | 'prune',
  { json }: { json?: boolean },
  takeThread: TakeThread,
): Promise<number> {
  const before = await readStore(dir, (store) => store.counts());
  const { counts } = await runJob({ dir, project: readProject(dir), job: { kind } }, takeThread);
  const removed = counted(before.saved - counts.saved, 'file');
  const done = kind === 'undo' ? 'The last update is undone' : `Removed ${removed} that the site no longer has`;
  if (json) printJson({ folder: dir, before, counts });
  else print([styled('green', done), ...indented([`The copy now holds ${savedSentence(counts)}`])]);
  return EXIT.done;
}
