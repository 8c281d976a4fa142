import { Refusal } from '../../app/errors.ts';
import type { Switch, Version } from '../../app/history.ts';
import type { DiffPart } from '../../app/ledger.ts';
import { REASONS } from '../../app/reasons.ts';
import { counted, forgettingSentence, formatBytes, formatMoment, runSentence } from '../../app/wording.ts';
import type { Job } from '../service/operations/plans.ts';
import * as queries from '../service/operations/queries.ts';
import { commandOn, indented, toRun } from './advice.ts';
import { plans, runJob } from './run-job.ts';
import { savedSentence, section } from './summary.ts';
import { confirm, EXIT, type Line, type Output, print, printJson, styled, tell } from './terminal.ts';

const CONTEXT_LINES = 2;

const idsOf = async (dir: string, urls: string[], state: 'saved' | 'known'): Promise<number[] | undefined> =>
  urls.length > 0 ? queries.findIds(dir, urls, state) : undefined;

function versionLine({ run, at, title, bytes, state, isEdit, reason }: Version): Line {
  const notes = [isEdit && 'your edit', state !== 'earlier' && state, reason && REASONS[reason].says].filter(Boolean);
  return [
    `${String(run).padStart(4)}  ${formatMoment(at)}  ${formatBytes(bytes).padStart(8)}  ${title ?? ''}`,
    styled('dim', notes.length ? `  (${notes.join(': ')})` : ''),
  ];
}

export async function history(dir: string, url: string | undefined, { json }: Output): Promise<void> {
  const runs = await queries.runs(dir);
  if (url !== undefined) {
    const versions = await queries.versions(dir, (await queries.findIds(dir, [url], 'known'))[0] as number);
    if (json) return printJson({ runs: runs.filter(({ id }) => versions.some(({ run }) => run === id)), versions });
    return print(
      versions.length > 0
        ? [styled('bold', ' Run  Saved'), ...versions.map(versionLine)]
        : ['No version of it has been saved.'],
    );
  }
  if (json) return printJson({ runs });
  const lines = runs.map((run): Line => {
    const notes = [
      run.bytes > 0 && formatBytes(run.bytes),
      run.undone && 'undone',
      !run.finished && 'unfinished',
    ].filter(Boolean);
    return [
      `${String(run.id).padStart(4)}  ${formatMoment(run.at)}  ${runSentence(run)}`,
      styled('dim', notes.length ? `  (${notes.join(', ')})` : ''),
    ];
  });
  print(runs.length > 0 ? [styled('bold', ' Run  Started'), ...lines] : ['Nothing has been saved yet.']);
}

/** Runs a job that chooses among saved versions. */
export async function switchTo(dir: string, job: Job, { json }: Output): Promise<void> {
  const before = (await queries.describeFolder(dir)).counts;
  const { counts, switched } = await runJob(await plans.job(dir, job));
  const { run, left } = switched as Switch;
  if (left.some(({ reason }) => reason === 'version-lost')) process.exitCode = EXIT.failed;
  if (json) return printJson({ folder: dir, before, counts, run, left });
  print([
    styled(left.length > 0 ? 'yellow' : 'green', runSentence(run)),
    ...indented([`The copy now holds ${savedSentence(counts)}`]),
    ...section(
      'Not changed',
      left.map(({ url, reason }) => [url, styled('dim', `  (${REASONS[reason].says})`)]),
    ),
    // After a run that altered nothing, undo would take back an earlier one.
    ...(run.altered > 0 ? [toRun('To go back', commandOn(dir, job.kind === 'undo' ? 'redo' : 'undo'))] : []),
  ]);
}

export async function restore(dir: string, urls: string[], options: Output & { at: string }): Promise<void> {
  await switchTo(
    dir,
    { kind: 'restore', run: await queries.runAt(dir, options.at), ids: await idsOf(dir, urls, 'known') },
    options,
  );
}

export async function accept(dir: string, urls: string[], options: Output): Promise<void> {
  const ids = await idsOf(dir, urls, 'saved');
  const lacking = ids ? await queries.editedWithoutOriginal(dir, ids) : [];
  if (lacking.length > 0) await runJob(await plans.job(dir, { kind: 'repair', damaged: lacking }));
  await switchTo(dir, { kind: 'accept', ids }, options);
}

export async function forget(
  dir: string,
  { before, dryRun, json }: Output & { before: string; dryRun?: boolean },
): Promise<void> {
  const forgetting = await queries.forgettable(dir, before);
  const isDone = !dryRun && forgetting.runs + forgetting.versions > 0;
  (json ? tell : print)([forgettingSentence(forgetting)]);
  if (isDone && process.stdin.isTTY) await confirm('Delete them for good?');
  if (isDone) await runJob(await plans.job(dir, { kind: 'forget', run: forgetting.run }));
  if (json) printJson({ folder: dir, ...forgetting, deleted: isDone });
  else if (isDone) print([styled('green', 'Deleted.')]);
}

function diffLines({ kind, text }: DiffPart): Line[] {
  const lines = text.replace(/\n$/, '').split('\n');
  if (kind === 'added') return lines.map((line) => styled('green', `+ ${line}`));
  if (kind === 'removed') return lines.map((line) => styled('red', `- ${line}`));
  const isLong = lines.length > 2 * CONTEXT_LINES + 1;
  return indented(
    isLong ? [...lines.slice(0, CONTEXT_LINES), styled('dim', '...'), ...lines.slice(-CONTEXT_LINES)] : lines,
  );
}

export async function diff(
  dir: string,
  url: string | undefined,
  { from, to, json }: Output & { from?: string; to?: string },
): Promise<void> {
  if (from === undefined && (url === undefined || to !== undefined))
    throw new Refusal('bad-input', 'Give a page, or --from with a run or a date.');
  const [start, end] = await Promise.all(
    [from, to].map((typed) => (typed === undefined ? undefined : queries.runAt(dir, typed))),
  );
  if (url === undefined) {
    const found = await queries.differences(dir, start as number, end);
    return json
      ? printJson(found)
      : print([
          ...found.map(({ kind, url }) => `${kind.padEnd(9)}${url}`),
          styled('bold', counted(found.length, 'difference')),
        ]);
  }
  const [id = 0] = await queries.findIds(dir, [url], start ? 'known' : 'saved');
  const parts = await queries.diff(dir, id, start ? [start, end] : undefined);
  if (json) printJson(parts);
  else if (parts.some(({ kind }) => kind !== 'same')) print(parts.flatMap(diffLines));
  else if (!start) print(["The last update did not change this page's text."]);
  else print([parts.length > 0 ? 'Its text is the same.' : 'The copy did not have this page at both times.']);
}
