import { blocksOf, sizeOf } from '../compare/own-text.ts';
import { templatesOf } from '../compare/templates.ts';
import { isContentKey } from '../signs/query-keys.ts';
import { likeness } from '../signs/substance.ts';
import { type AddressRow, answeredAt } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

const LEAST_PAGES = 5;
const LEAST_SHARE = 0.25;
const LONGEST_NOTICE = 600;
const SAMPLED_PAGES = 60;

/** Addresses that differ only in a session or a sort order may well be one page. */
function subjectOf({ url }: AddressRow): string {
  const { pathname, searchParams } = new URL(url);
  return JSON.stringify([pathname, ...[...searchParams].filter(([key]) => isContentKey(key))]);
}

/** Marks the pages of a copy where much of the site answered with one short text, such as "Too many requests". */
export function markNotices(store: Store): void {
  const least = Math.max(LEAST_PAGES, LEAST_SHARE * store.ledger.counts().pages);
  const suspects = store.files.namesakes(least).filter(({ reason }) => reason === null);
  const lookOf = (row: AddressRow): string | undefined => {
    const page = store.captures.source(row.id);
    return page && likeness(answeredAt(row), page.bytes, page.charset);
  };
  // Many sites give all their pages one title.
  const step = Math.ceil(suspects.length / SAMPLED_PAGES);
  const sample = suspects.filter((_, at) => at % step === 0).map(lookOf);
  if (new Set(sample).size > sample.length - 3) return;
  const templateOf = templatesOf(store);
  for (const group of Map.groupBy(suspects, lookOf).values()) {
    const [first] = group;
    const page = first && new Set(group.map(subjectOf)).size >= least && store.captures.source(first.id);
    const own = page ? sizeOf(templateOf(first.origin).ownText(blocksOf(page))) : 0;
    if (own > 0 && own <= LONGEST_NOTICE) for (const row of group) store.addresses.markAmiss(row, 'same-notice');
  }
}
