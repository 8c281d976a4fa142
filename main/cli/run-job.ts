import type { Progress, RunResult } from '../../app/progress.ts';
import { haltSentence, progressFraction, progressSentence, waitSentence } from '../../app/wording.ts';
import { realGaps } from '../engine/verify/ledger-gaps.ts';
import { hostRun, needsNetwork, type RunPlan } from '../service/hosted-run.ts';
import { readStore } from '../service/project-access.ts';
import { asRefusal } from '../service/refusals.ts';
import { SecretStore } from '../service/secret-store.ts';
import { installedBrowser } from '../service/system.ts';
import type { Thread } from '../service/thread.ts';
import { cardLines, commandOn, deadRuleLines, indented, type Subject, toRun } from './advice.ts';
import { StatusLine } from './status-line.ts';
import { closingLines, entryPage, outcomeLines } from './summary.ts';
import { EXIT, interruption, print, printJson, tell } from './terminal.ts';

export type TakeThread = () => Thread;

export const secretStore = new SecretStore();

const subjectOf = ({ dir, project, settings }: RunPlan): Subject => ({ dir, settings: settings ?? project.settings });

function progressPrinter(status: StatusLine, subject: Subject): (progress: Progress) => void {
  const told = new Set<string>();
  return (progress) => {
    for (const card of progress.cards.filter(({ id }) => !told.has(id))) {
      told.add(card.id);
      const pressing = card.kind === 'suggested-rule' || card.kind === 'runaway';
      const how = pressing ? ['Stop this run with Ctrl-C first. Nothing is lost.'] : [];
      status.note([...cardLines(card, subject), ...indented(how)]);
    }
    const holding = progress.pausedBy ? haltSentence(progress.pausedBy) : waitSentence(progress);
    status.show(progressFraction(progress), [progressSentence(progress), holding].filter(Boolean).join('. '));
  };
}

/** Runs a job with its progress on standard error. Ctrl-C stops it and keeps what is saved. */
export async function runJob(plan: RunPlan, takeThread: TakeThread, interrupted = interruption()): Promise<RunResult> {
  const status = new StatusLine();
  const run = await hostRun(takeThread(), plan, {
    secretStore,
    attended: false,
    openBrowser: installedBrowser,
    onProgress: progressPrinter(status, subjectOf(plan)),
  });
  const stop = (): void => {
    status.note(['Stopping, and linking up what is saved...']);
    void run.steer((remote) => remote.stop());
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

function exitStatus({ ending, halt, failure }: RunResult, { job }: RunPlan): number {
  if (!needsNetwork(job)) return EXIT.done;
  return ending === 'nothing' || halt || failure ? EXIT.failed : EXIT.done;
}

/** Runs a job, prints how it ended, and returns the exit status. */
export async function runAndSumUp(plan: RunPlan, asJson: boolean | undefined, takeThread: TakeThread): Promise<number> {
  const { dir } = plan;
  const interrupted = interruption();
  const { settings } = subjectOf(plan);
  tell(deadRuleLines(settings));
  const outcome = await runJob(plan, takeThread, interrupted);
  // On a full disk even reading can fail, and the outcome matters more than its particulars.
  const missing = outcome.gaps > 0 ? await readStore(dir, realGaps).catch(() => []) : [];
  if (asJson) printJson({ folder: dir, entry: outcome.counts.saved > 0 ? entryPage(dir) : null, ...outcome, missing });
  else print([...outcomeLines(outcome, missing, subjectOf(plan)), ...closingLines(outcome, dir)]);
  return interrupted.aborted ? EXIT.interrupted : exitStatus(outcome, plan);
}
