import { Refusal } from '../../app/errors.ts';
import { LEDGER_TABS, type LedgerRows, type LedgerTab } from '../../app/ledger.ts';
import { equivalentCommand } from '../../app/options.ts';
import { REASONS } from '../../app/reasons.ts';
import { remedyForReason } from '../../app/remedies.ts';
import { counted, formatCount, outcomeHeadline, updateSentence } from '../../app/wording.ts';
import * as queries from '../service/operations/queries.ts';
import { cardLines, commandOn, indented, remedyLines, shortPath, toRun } from './advice.ts';
import { decisionLines, gapSections, savedSentence, section } from './summary.ts';
import { type Line, type Output, print, printJson, printStream, styled } from './terminal.ts';

const ROWS_SHOWN = 10;
const COMMAND_URLS_SHOWN = 10;

/** The names of the JSON report's lists work too. */
const CSV_KINDS = new Map<string, LedgerTab>([
  ...LEDGER_TABS.map((tab): [string, LedgerTab] => [tab, tab]),
  ['files', 'saved'],
  ['collisions', 'duplicates'],
  ['mime', 'mismatches'],
  ['failures', 'problems'],
]);

async function overview(dir: string): Promise<Line[]> {
  const { name, settings } = queries.readProject(dir);
  const { isLocked, outcome, counts } = await queries.describeFolder(dir);
  const troubles = await queries.troubles(dir);
  const subject = { dir, settings };
  const lastRun = outcome ? outcomeHeadline(outcome) : toRun('Interrupted. To continue', commandOn(dir, 'resume'));
  async function listed<Tab extends LedgerTab>(heading: string, tab: Tab, linesOf: (row: LedgerRows[Tab]) => Line[]) {
    const { total, rows } = await queries.ledger(dir, { tab, offset: 0, limit: ROWS_SHOWN });
    const rest = total > rows.length ? [toRun('All of them', commandOn(dir, 'report', ['--csv', tab]))] : [];
    return section(`${heading} (${formatCount(total)})`, [...rows.flatMap(linesOf), ...rest]);
  }
  const allowed = new Set<string>();
  return [
    styled('bold', name),
    ...indented([
      isLocked ? 'Being copied now' : lastRun,
      savedSentence(counts),
      ...(settings.startUrls.length <= COMMAND_URLS_SHOWN
        ? [toRun('Made as by', equivalentCommand(settings, shortPath(dir)))]
        : []),
    ]),
    ...(await listed('Duplicates', 'duplicates', ({ path, key, count, ignoredKeys, rule }) => [
      [
        `${path ?? key}: ${counted(count, 'address', 'addresses')}`,
        styled(
          'dim',
          `${ignoredKeys.length ? `, ignoring ${ignoredKeys.join(', ')}` : ''}${rule ? ` (rule ${rule})` : ''}`,
        ),
      ],
    ])),
    ...(await listed('Type mismatches', 'mismatches', ({ url, declared, detected, reason, path }) => [
      url,
      ...indented([
        `Declared as ${declared ?? 'nothing'}, but is ${detected}. ${reason ? `Rejected: ${REASONS[reason].says}` : `Saved as ${path}`}`,
      ]),
    ])),
    ...(await listed('Dropped from sitemaps', 'sitemap', ({ url, host, reason }) => {
      const remedy = allowed.has(host) ? undefined : remedyForReason(reason, url);
      allowed.add(host);
      return [[url, styled('dim', `  (${REASONS[reason].says})`)], ...indented(remedyLines(remedy, subject))];
    })),
    ...decisionLines(await queries.decisions(dir), subject),
    ...gapSections(troubles, subject),
    ...troubles.cards.flatMap((card) => ['', ...cardLines(card, subject)]),
  ];
}

async function printChanges(dir: string): Promise<void> {
  const tally = { new: 0, changed: 0, moved: 0, gone: 0, kept: 0 };
  let isAnyHeld = false;
  let example: string | undefined;
  const wasUpdated = await queries.eachChange(dir, ({ kind, url, reason, hasDiff, held, movedFrom }) => {
    tally[kind]++;
    if (hasDiff) example ??= url;
    isAnyHeld ||= held;
    const note = movedFrom ? `from ${movedFrom}` : reason && REASONS[reason].says;
    print([[(held ? 'held' : kind).padEnd(9), url, styled('dim', note ? `  (${note})` : '')]]);
  });
  print([
    wasUpdated ? styled('bold', updateSentence(tally)) : 'This copy has no update to show.',
    ...(example ? [toRun("To see a page's changes", commandOn(dir, 'diff', [example]))] : []),
    ...(isAnyHeld ? [toRun('To take the versions held back', commandOn(dir, 'accept'))] : []),
    ...(tally.gone ? [toRun('To remove what is gone', commandOn(dir, 'prune'))] : []),
  ]);
}

export async function report(dir: string, { json, csv, changes }: Output & { csv?: string; changes?: boolean }) {
  const tab = CSV_KINDS.get(csv?.toLowerCase() ?? '');
  if (csv !== undefined && !tab) {
    throw new Refusal('bad-input', `--csv: "${csv}" is not one of ${LEDGER_TABS.join(', ')}`);
  }
  if (tab) return printStream((out) => queries.writeCsv(dir, tab, out));
  if (!changes) return json ? printStream((out) => queries.writeReport(dir, out)) : print(await overview(dir));
  if (!json) return printChanges(dir);
  const rows: LedgerRows['changes'][] = [];
  await queries.eachChange(dir, (row) => rows.push(row));
  printJson(rows);
}
