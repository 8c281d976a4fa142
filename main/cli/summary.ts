import { join } from 'node:path';
import { type Decision, decisionText } from '../../app/clutter.ts';
import { absentSentence } from '../../app/imports.ts';
import type { GapGroup, ProofFault, Verification } from '../../app/ledger.ts';
import type { Counts, RunResult, UpdateSummary } from '../../app/progress.ts';
import { REASONS } from '../../app/reasons.ts';
import { including, remedyForReason } from '../../app/remedies.ts';
import {
  counted,
  failureText,
  formatBytes,
  formatCount,
  formatDuration,
  haltSentence,
  lackSentence,
  outcomeHeadline,
  updateSentence,
} from '../../app/wording.ts';
import { firstAddress } from '../service/setup.ts';
import { cardLines, commandOn, continueAfter, indented, nextStep, remedyLines, type Subject, toRun } from './advice.ts';
import { type Line, styled } from './terminal.ts';

const EXAMPLES_SHOWN = 3;
const DECISIONS_SHOWN = 10;
const HEADLINE_STYLES = { ready: 'green', gaps: 'yellow', stopped: 'yellow', nothing: 'red' } as const;

const hasChanges = (update: UpdateSummary): boolean =>
  update.new + update.changed + update.moved + update.gone + update.kept > 0;

export const entryPage = (dir: string): string => join(dir, 'index.html');

/** A heading with its lines, or nothing if there are none. */
export const section = (heading: string, lines: Line[]): Line[] =>
  lines.length ? ['', styled('bold', heading), ...indented(lines)] : [];

/** Each cause with a few of its addresses, and with `subject` also what to do about it. */
const proofLines = ({ lacks, screenshots: { site, copy } }: ProofFault, dir: string): Line[] =>
  indented([lackSentence(lacks), `On the site: ${join(dir, site)}`, `In the copy: ${join(dir, copy)}`]);

function gapLines(groups: GapGroup[], subject?: Subject): Line[] {
  return groups.flatMap(({ reason, count, examples }) => [
    `${REASONS[reason].says}: ${formatCount(count)}`,
    ...indented([
      ...examples
        .slice(0, EXAMPLES_SHOWN)
        .flatMap(({ url, referrer, proof }): Line[] => [
          [url, styled('dim', referrer ? `  (linked from ${referrer})` : '')],
          ...(proof ? proofLines(proof, subject?.dir ?? '') : []),
        ]),
      ...(subject ? nextStep(reason, examples[0]?.url ?? '', subject) : []),
    ]),
  ]);
}

export const gapSections = ({ gaps, brokenOnSite, leftOut, edited }: Verification, subject: Subject): Line[] => [
  ...section('Missing', gapLines(gaps, subject)),
  ...section('Edited by you', gapLines(edited, subject)),
  ...section('Broken on the original site', gapLines(brokenOnSite)),
  ...section('Left out', gapLines(leftOut)),
];

/** What Sitefold decided by itself. With `subject`, each decision has its examples and the command that overrules it. */
export function decisionLines(decisions: Decision[], subject?: Subject): Line[] {
  const shown = subject ? decisions : decisions.slice(0, DECISIONS_SHOWN);
  const lines = shown.flatMap((decision): Line[] => {
    const { title, why } = decisionText(decision);
    const heading: Line = [`${title}: ${formatCount(decision.count)}`, styled('dim', `  (${why.replace(/\.$/, '')})`)];
    if (!subject) return [heading];
    const remedy = decision.kind === 'unfolded' ? undefined : including(decision.id);
    return [heading, ...indented([...decision.examples, ...remedyLines(remedy, subject)])];
  });
  const more = decisions.length - shown.length;
  return section('Clutter left out', more > 0 ? [...lines, `and ${counted(more, 'more kind')}`] : lines);
}

export const savedSentence = ({ pages, saved, bytes }: Counts): string =>
  `${counted(pages, 'page')}${saved > pages ? ` and ${counted(saved - pages, 'other file')}` : ''}, ${formatBytes(bytes)}`;

function ledgerLines(counts: Counts): Line[] {
  const tallies: [number, string, string][] = [
    [counts.duplicates, 'duplicate address folded', 'duplicate addresses folded'],
    [counts.rejected, 'download rejected for its type', 'downloads rejected for their type'],
    [counts.renamed, 'file name corrected', 'file names corrected'],
    [counts.sitemapDrops, 'sitemap entry dropped', 'sitemap entries dropped'],
    [counts.broken, 'link broken on the site itself', 'links broken on the site itself'],
    [counts.skipped, 'address left out', 'addresses left out'],
  ];
  return tallies.filter(([count]) => count > 0).map((tally) => counted(...tally));
}

function troubleLines({ ending, failure, halt, limit }: RunResult, subject: Subject): Line[] {
  const lines: Line[] = halt ? [haltSentence(halt)] : [];
  if (failure) {
    const { says } = failureText(failure);
    lines.push(ending === 'nothing' ? failure.url : `${says}: ${failure.url}`);
    lines.push(...nextStep(failure.reason, failure.url, subject, failure.status));
  }
  if (limit) {
    lines.push(`${REASONS[limit].says}.`);
    lines.push(...remedyLines(remedyForReason(limit, firstAddress(subject.settings)), subject));
  }
  if (halt || (ending === 'stopped' && !limit)) lines.push(...continueAfter(halt, subject));
  return lines;
}

/** How a run ended: what there is, what is missing and why, and what to do next. */
export function outcomeLines(outcome: RunResult, gaps: GapGroup[], subject: Subject): Line[] {
  const { ending, counts, update, imported, cards, elapsedMs } = outcome;
  const hasFiles = counts.saved > 0;
  const isComplete = ending !== 'stopped' && !outcome.failure;
  const missing = hasFiles ? gaps.filter(({ reason }) => reason !== 'not-fetched') : [];
  return [
    styled(
      HEADLINE_STYLES[hasFiles && (outcome.failure || outcome.held) ? 'stopped' : ending],
      outcomeHeadline(outcome),
    ),
    ...indented([
      ...(update && (isComplete || hasChanges(update)) ? [updateSentence(update)] : []),
      ...(hasFiles ? [`${savedSentence(counts)}, in ${formatDuration(elapsedMs)}`, ...ledgerLines(counts)] : []),
      ...troubleLines(outcome, subject),
      ...(imported?.absent ? [absentSentence(imported.absent)] : []),
      ...(imported?.unmatched.length ? [`HTTrack options with no equal here: ${imported.unmatched.join(' ')}`] : []),
    ]),
    ...section('Missing', gapLines(missing, subject)),
    ...cards.filter(({ kind }) => kind !== outcome.halt).flatMap((card) => ['', ...cardLines(card, subject)]),
  ];
}

export function closingLines({ counts, update, held }: RunResult, dir: string): Line[] {
  if (counts.saved === 0) return [];
  return [
    '',
    ['Open ', styled('bold', entryPage(dir))],
    ...(update && hasChanges(update)
      ? [toRun('What changed', commandOn(dir, 'report', ['--changes']))]
      : [toRun('Details', commandOn(dir, 'report'))]),
    ...(update && update.new + update.changed + update.moved > 0 ? [toRun('To go back', commandOn(dir, 'undo'))] : []),
    ...(held ? [toRun('To take the versions held back', commandOn(dir, 'accept'))] : []),
  ];
}
