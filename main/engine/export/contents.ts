import { titleOf } from '../search/readable.ts';
import type { Store } from '../store/store.ts';

/** The entry page stays light however large the site is. The search finds the rest. */
const MOST_LISTED = 3000;
const MOST_SECTIONS = 100;
const SMALLEST_SECTION = 3;

export interface Section {
  /** A folder's name, or '' for the pages beside the folders. */
  name: string;
  count: number;
  pages: { title: string; path: string }[];
}

/** `guide/index.html` is a page beside the other folders too, but is found more easily as the first of its own. */
const foldersOf = (path: string): string[] => path.split('/').slice(0, -1);

/** The copy's pages by the first folder in which their paths differ, those nearest to the start first. */
export function contentsOf(store: Store): Section[] {
  // What the first and the last path share, all share.
  let [first, last] = ['\uffff', ''];
  for (const { path } of store.files.readable()) {
    if (path < first) first = path;
    if (path > last) last = path;
  }
  const [from, to] = [foldersOf(first), foldersOf(last)];
  const parting = from.findIndex((folder, at) => folder !== to[at]);
  const level = parting < 0 ? from.length : parting;

  const counts = new Map<string, number>();
  for (const { path } of store.files.readable()) {
    const name = foldersOf(path)[level] ?? '';
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const largest = [...counts]
    .filter(([name, count]) => name && count >= SMALLEST_SECTION)
    .sort(([, a], [, b]) => b - a);
  const names = ['', ...largest.slice(0, MOST_SECTIONS).map(([name]) => name)].sort(
    new Intl.Collator('en', { numeric: true }).compare,
  );
  const sections = new Map(names.map((name): [string, Section] => [name, { name, count: 0, pages: [] }]));

  for (const row of store.files.readable()) {
    const section = (sections.get(foldersOf(row.path)[level] ?? '') ?? sections.get('')) as Section;
    if (section.count++ < MOST_LISTED / sections.size) section.pages.push({ title: titleOf(row), path: row.path });
  }
  return [...sections.values()].filter(({ count }) => count > 0);
}
