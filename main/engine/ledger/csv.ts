import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { stringify } from 'csv-stringify/sync';
import type { LedgerRows, LedgerTab } from '../../../app/ledger.ts';
import { REASONS, type Reason } from '../../../app/reasons.ts';
import type { Store } from '../store/store.ts';

/** `explanation` is the wording of the row's reason. */
const COLUMNS: { [Tab in LedgerTab]: (keyof LedgerRows[Tab] | 'explanation')[] } = {
  duplicates: ['url', 'key', 'path', 'rule', 'ignoredKeys'],
  mismatches: ['url', 'verdict', 'declared', 'detected', 'reason', 'explanation', 'head', 'path', 'referrer'],
  sitemap: ['url', 'host', 'sitemap', 'reason', 'explanation'],
  saved: ['url', 'path', 'type', 'bytes', 'title', 'gone', 'referrer'],
  waiting: ['url', 'depth', 'referrer'],
  skipped: ['url', 'reason', 'explanation', 'rule', 'detail', 'referrer'],
  problems: ['url', 'status', 'reason', 'explanation', 'detail', 'brokenOnSite', 'referrer'],
  changes: ['url', 'kind', 'path', 'title', 'reason', 'explanation', 'referrer', 'amount', 'held', 'movedFrom'],
};

function* recordBatches(store: Store, tab: LedgerTab): Generator<object[]> {
  if (tab === 'sitemap') yield store.sitemaps.faults();
  if (tab !== 'duplicates') return yield* store.ledger.batches(tab);
  // A line for each address, since a cell cannot hold thousands.
  for (const groups of store.ledger.batches(tab)) {
    yield groups.flatMap((group) =>
      [group.url, ...store.ledger.variantsOf(group.key)].map((url) => ({ ...group, url })),
    );
  }
}

function cellOf(record: Record<string, unknown>, column: string): unknown {
  const value = column === 'explanation' ? REASONS[record.reason as Reason]?.says : record[column];
  if (value === null || value === undefined || typeof value === 'number') return value;
  // The file may be shown in a terminal, where a site's control characters would act.
  return String(value).replace(/[^\P{Cc}\t\n]/gu, ' ');
}

/**
 * Writes a whole tab, and leaves `out` open. A cell that a spreadsheet would take for a formula gets a `'` in front.
 * Excel needs the `bom` to read a file as UTF-8.
 */
export async function writeCsv(store: Store, tab: LedgerTab, out: Writable, { bom = false } = {}): Promise<void> {
  const columns: string[] = COLUMNS[tab];
  function* text(): Generator<string> {
    yield stringify([columns], { bom });
    for (const records of recordBatches(store, tab)) {
      const lines = records.map((record) => columns.map((column) => cellOf(record as Record<string, unknown>, column)));
      if (lines.length > 0) yield stringify(lines, { escape_formulas: true, quoted_match: /[;\t]/ });
    }
  }
  await pipeline(text(), out, { end: false });
}
