import { usesNetwork } from '../../app/jobs.ts';
import type { Progress, RunResult } from '../../app/progress.ts';
import { haltSentence, progressFraction, progressSentence, waitSentence } from '../../app/wording.ts';
import { hostRun, type RunPlan } from '../service/hosted-run.ts';
import { Plans } from '../service/operations/plans.ts';
import * as queries from '../service/operations/queries.ts';
import { asRefusal } from '../service/refusals.ts';
import { SecretStore } from '../service/secret-store.ts';
import { installedBrowser } from '../service/system.ts';
import { cardLines, commandOn, deadRuleLines, indented, type Subject, toRun } from './advice.ts';
import { StatusLine } from './status-line.ts';
import { closingLines, decisionLines, entryPage, outcomeLines } from './summary.ts';
import { EXIT, interruption, print, printJson, tell } from './terminal.ts';

const secretStore = new SecretStore();
export const plans = new Plans(secretStore);

function progressPrinter(status: StatusLine, subject: Subject): (progress: Progress) => void {
  const told = new Set<string>();
  return (progress) => {
    for (const card of progress.cards.filter(({ id }) => !told.has(id))) {
      told.add(card.id);
      const pressing = card.kind === 'suggested-rule';
      const how = pressing ? ['Stop this run with Ctrl-C first. Nothing is lost.'] : [];
      status.note([...cardLines(card, subject), ...indented(how)]);
    }
    const holding = progress.pausedBy ? haltSentence(progress.pausedBy) : waitSentence(progress);
    status.show(progressFraction(progress), [progressSentence(progress), holding].filter(Boolean).join('. '));
  };
}

/** Runs a job with its progress on standard error. Ctrl-C stops it and keeps what is saved. */
export async function runJob(plan: RunPlan, interrupted = interruption()): Promise<RunResult> {
  const status = new StatusLine();
  const run = await hostRun(plan, {
    secretStore,
    attended: false,
    openBrowser: installedBrowser,
    onProgress: progressPrinter(status, plan),
  });
  const stop = (): void => {
    status.note(['Stopping, and linking up what is saved...']);
    void run.steer('stop');
  };
  if (interrupted.aborted) stop();
  interrupted.addEventListener('abort', stop);
  try {
    return await run.done;
  } catch (error) {
    if (!asRefusal(error)) status.note([toRun('What was saved is kept. To continue', commandOn(plan.dir, 'resume'))]);
    throw error;
  } finally {
    interrupted.removeEventListener('abort', stop);
    status.clear();
  }
}

/** Runs a job, prints how it ended, and sets the exit status. */
export async function runAndSumUp(plan: RunPlan, asJson: boolean | undefined): Promise<void> {
  const { dir } = plan;
  const interrupted = interruption();
  tell(deadRuleLines(plan.settings));
  const outcome = await runJob(plan, interrupted);
  // On a full disk even reading can fail, and the outcome matters more than its particulars.
  const missing = outcome.gaps > 0 ? await queries.missing(dir).catch(() => []) : [];
  const { skipped, duplicates } = outcome.counts;
  const decisions = skipped + duplicates > 0 ? await queries.decisions(dir).catch(() => []) : [];
  if (asJson)
    printJson({ folder: dir, entry: outcome.counts.saved > 0 ? entryPage(dir) : null, ...outcome, missing, decisions });
  else print([...outcomeLines(outcome, missing, plan), ...decisionLines(decisions), ...closingLines(outcome, dir)]);
  const hasFailed = usesNetwork(plan.job) && (outcome.ending === 'nothing' || outcome.halt || outcome.failure);
  if (interrupted.aborted) process.exitCode = EXIT.interrupted;
  else if (hasFailed) process.exitCode = EXIT.failed;
}
