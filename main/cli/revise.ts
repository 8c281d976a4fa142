import { Refusal } from '../../app/errors.ts';
import type { Verification } from '../../app/ledger.ts';
import { ACTING_WARNING } from '../../app/reasons.ts';
import { counted } from '../../app/wording.ts';
import * as queries from '../service/operations/queries.ts';
import { installedBrowser } from '../service/system.ts';
import { plans, runAndSumUp, runJob } from './run-job.ts';
import { withStatus } from './status-line.ts';
import { gapSections } from './summary.ts';
import { confirm, EXIT, interruption, type Line, type Output, print, printJson, styled, tell } from './terminal.ts';

function verdict({ files, opened, gaps }: Verification): Line {
  if (files === 0) return styled('red', 'The copy holds no files');
  const count = gaps.reduce((sum, group) => sum + group.count, 0);
  const checked = `${counted(files, 'file')} checked${opened === undefined ? '' : `, ${counted(opened, 'page')} opened`}`;
  return count
    ? styled('yellow', `${checked}: ${counted(count, 'gap')}`)
    : styled('green', `${checked}: the copy is whole`);
}

export async function verify(
  dir: string,
  { repair, prove, json }: Output & { repair?: boolean; prove?: boolean },
): Promise<void> {
  const check = () =>
    withStatus('Checking', (onProgress) => queries.verify(dir, { onProgress }, prove ? installedBrowser : undefined));
  let found = await check();
  if (repair && found.verification.gaps.length > 0) {
    const interrupted = interruption();
    await runJob(await plans.job(dir, found.repair), interrupted);
    if (interrupted.aborted) throw new Refusal('cancelled', 'The repair was stopped. What it had mended is kept.');
    found = await check();
  }
  const { verification } = found;
  const ok = verification.files > 0 && verification.gaps.length === 0;
  if (json) printJson({ ok, ...verification });
  else
    print([verdict(verification), ...gapSections(verification, { dir, settings: queries.readProject(dir).settings })]);
  if (!ok) process.exitCode = EXIT.failed;
}

export async function keep(dir: string, urls: string[], { json }: Output): Promise<void> {
  const ids = await queries.findIds(dir, urls, 'rejected');
  await runAndSumUp(await plans.job(dir, { kind: 'errand' }, { actions: [{ kind: 'keep-anyway', ids }] }), json);
}

export async function include(dir: string, urls: string[], { json, yes }: Output & { yes?: boolean }): Promise<void> {
  const { actions, acting } = await queries.inclusions(dir, urls);
  if (acting.length > 0) {
    tell([...acting, styled('yellow', ACTING_WARNING)]);
    if (!yes && !process.stdin.isTTY) throw new Refusal('bad-input', 'Nothing was asked for. To go on, add --yes.');
    if (!yes) await confirm('Follow it?');
  }
  await runAndSumUp(await plans.job(dir, { kind: 'errand' }, { actions }), json);
}
