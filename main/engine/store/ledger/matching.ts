import { REASONS } from '../../../../app/reasons.ts';
import { respell } from '../../../../app/rules/spelling.ts';
import type { TabQuery } from './tabs.ts';

const MOST_WORDS = 8;
const LONGEST_WORD = 2000;

const likePattern = (word: string): string => `%${word.replace(/[%_\\]/g, '\\$&')}%`;

/** The condition for a row to hold a word. It adds its parameters to `values`. */
function holding(tabQuery: TabQuery<unknown>, word: string, values: string[]): string {
  // Addresses are stored as they are sent, so `café` is also sought as `caf%C3%A9`.
  const spellings = new Set([word, /[^ -~]/.test(word) ? respell(word) : word]);
  const tests = [...spellings].flatMap((spelling) => {
    const pattern = `?${values.push(likePattern(spelling))} ESCAPE '\\'`;
    return tabQuery.holds?.(pattern) ?? tabQuery.texts.map((text) => `${text} LIKE ${pattern}`);
  });
  const lower = word.toLowerCase();
  const codes = Object.entries(REASONS)
    .filter(
      ([code, { says }]) => code === lower || (lower.length > 2 && ` ${says.toLowerCase()}`.includes(` ${lower}`)),
    )
    .map(([code]) => `'${code}'`);
  if (tabQuery.reason && codes.length > 0) tests.push(`${tabQuery.reason} IN (${codes})`);
  return `(${tests.join(' OR ')})`;
}

/** The SQL for the ids of a tab's rows that hold every word of a search. */
export function matching(
  tabQuery: TabQuery<unknown>,
  search: string,
  order: string,
): [select: string, values: string[]] {
  const words = search.split(/\s+/, MOST_WORDS + 1).filter(Boolean);
  const values: string[] = [];
  const tests = words.map((word) => holding(tabQuery, word.slice(0, LONGEST_WORD), values));
  const where = [`(${tabQuery.conditions.join(' OR ')})`, ...tests].join(' AND ');
  return [`SELECT a.id FROM ${tabQuery.from} WHERE ${where} ${order && `ORDER BY ${order}`}`, values];
}
