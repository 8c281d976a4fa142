import { Refusal } from '../../app/errors.ts';
import { LEDGER_TABS, type LedgerRows, type LedgerTab } from '../../app/ledger.ts';
import { equivalentCommand } from '../../app/options.ts';
import type { Project } from '../../app/project.ts';
import { REASONS } from '../../app/reasons.ts';
import { counted, formatCount, outcomeHeadline, updateSentence } from '../../app/wording.ts';
import { writeCsv } from '../engine/ledger/csv.ts';
import { ledgerPage, rowBatches } from '../engine/ledger/page.ts';
import { writeJsonReport } from '../engine/ledger/report.ts';
import { readProject } from '../engine/project.ts';
import { isLocked } from '../engine/store/lock.ts';
import type { Store } from '../engine/store/store.ts';
import { ledgerGaps } from '../engine/verify/ledger-gaps.ts';
import { readStore } from '../service/project-access.ts';
import { cardLines, commandOn, indented, remedyFor, shortPath, toRun } from './advice.ts';
import { gapSections, savedSentence, section } from './summary.ts';
import { EXIT, type Line, print, printJson, printStream, styled } from './terminal.ts';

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

function stateLine(store: Store, dir: string): Line {
  const outcome = store.meta('outcome');
  if (isLocked(dir)) return 'Being copied now';
  if (outcome && !store.meta('running')) return outcomeHeadline(outcome);
  return toRun('Interrupted. To continue', commandOn(dir, 'resume'));
}

function overview(store: Store, dir: string, { name, settings }: Project): Line[] {
  const subject = { dir, settings };
  function listed<Tab extends LedgerTab>(heading: string, tab: Tab, linesOf: (row: LedgerRows[Tab]) => Line[]): Line[] {
    const { total, rows } = ledgerPage(store, { tab, offset: 0, limit: ROWS_SHOWN });
    const rest = total > rows.length ? [toRun('All of them', commandOn(dir, 'report', ['--csv', tab]))] : [];
    return section(`${heading} (${formatCount(total)})`, [...rows.flatMap(linesOf), ...rest]);
  }
  const allowed = new Set<string>();
  return [
    styled('bold', name),
    ...indented([
      stateLine(store, dir),
      savedSentence(store.counts()),
      ...(settings.startUrls.length <= COMMAND_URLS_SHOWN
        ? [toRun('Made as by', equivalentCommand(settings, shortPath(dir)))]
        : []),
    ]),
    ...listed('Duplicates', 'duplicates', ({ path, key, count, ignoredKeys, rule }) => [
      [
        `${path ?? key}: ${counted(count, 'address', 'addresses')}`,
        styled(
          'dim',
          `${ignoredKeys.length ? `, ignoring ${ignoredKeys.join(', ')}` : ''}${rule ? ` (rule ${rule})` : ''}`,
        ),
      ],
    ]),
    ...listed('Type mismatches', 'mismatches', ({ url, declared, detected, reason, path }) => [
      url,
      ...indented([
        `Declared as ${declared ?? 'nothing'}, but is ${detected}. ${reason ? `Rejected: ${REASONS[reason].says}` : `Saved as ${path}`}`,
      ]),
    ]),
    ...listed('Dropped from sitemaps', 'sitemap', ({ url, host, reason }) => {
      const remedy = allowed.has(host) ? undefined : remedyFor(reason, url, subject);
      allowed.add(host);
      return [
        [url, styled('dim', `  (${REASONS[reason].says})`)],
        ...indented(remedy ? [toRun('To allow this host', remedy)] : []),
      ];
    }),
    ...gapSections(ledgerGaps(store), subject),
    ...store.cards().flatMap((card) => ['', ...cardLines(card, subject)]),
  ];
}

function* changedRows(store: Store): Generator<LedgerRows['changes']> {
  for (const rows of rowBatches(store, 'changes')) yield* rows;
}

function printChanges(store: Store, dir: string): void {
  const tally = { new: 0, changed: 0, gone: 0, kept: 0, startedAt: '' };
  let example: string | undefined;
  for (const { kind, url, reason, hasDiff } of changedRows(store)) {
    tally[kind]++;
    if (hasDiff) example ??= url;
    print([[kind.padEnd(9), url, styled('dim', reason ? `  (${REASONS[reason].says})` : '')]]);
  }
  print([
    store.meta('update') ? styled('bold', updateSentence(tally)) : 'This copy has no update to show.',
    ...(example ? [toRun("To see a page's changes", commandOn(dir, 'diff', [example]))] : []),
    ...(tally.gone ? [toRun('To remove what is gone', commandOn(dir, 'prune'))] : []),
  ]);
}

export async function report(
  dir: string,
  options: { json?: boolean; csv?: string; changes?: boolean },
): Promise<number> {
  const { json, csv, changes } = options;
  const tab = CSV_KINDS.get(csv?.toLowerCase() ?? '');
  if (csv !== undefined && !tab) {
    throw new Refusal('bad-input', `--csv: "${csv}" is not one of ${LEDGER_TABS.join(', ')}`);
  }
  await readStore(dir, (store) => {
    if (tab) return printStream((out) => writeCsv(store, tab, out));
    if (changes) return json ? printJson([...changedRows(store)]) : printChanges(store, dir);
    return json ? printStream((out) => writeJsonReport(store, out)) : print(overview(store, dir, readProject(dir)));
  });
  return EXIT.done;
}
