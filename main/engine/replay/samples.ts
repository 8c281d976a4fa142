/** Which pages are opened in a browser. One page stands for the others that its template made. */
import type { PageRow } from '../store/scripts.ts';

/** A site of so few pages with scripts is opened whole. */
const SMALL_SITE = 10;
const MOST_KINDS = 24;
/** Beyond one page of each kind. */
const MOST_FURTHER_PAGES = 6;
/** Each page that brings something new is reason to open so many of its group. */
const PAGES_PER_FIND = 4;

/** Pages of one kind, at one depth of one section. */
export function groupsOf(pages: PageRow[]): PageRow[][] {
  const groupOf = ({ url, kind }: PageRow): string => {
    const [, , host, ...path] = url.replace(/\/?(\?.*)?$/s, '').split('/');
    return `${kind} ${host} ${path.length > 1 ? path[0] : ''} ${path.length}`;
  };
  return [...Map.groupBy(pages, groupOf).values()];
}

/** The start page, a page of each kind, and then one of each of the largest groups. */
export function sampleOf(pages: PageRow[]): PageRow[] {
  if (pages.length <= SMALL_SITE) return pages;
  const groups = groupsOf(pages).sort((a, b) => b.length - a.length);
  const kinds = new Map(groups.toReversed().map((group) => [group[0]?.kind, group]));
  const leading = groups.filter((group) => kinds.get(group[0]?.kind) === group).slice(0, MOST_KINDS);
  const further = groups.filter((group) => kinds.get(group[0]?.kind) !== group).slice(0, MOST_FURTHER_PAGES);
  // The first of a group is often its list, and unlike the rest.
  const middles = [...leading, ...further].map((group) => group[group.length >> 1] as PageRow);
  return [...new Set([pages[0] as PageRow, ...middles])];
}

/** How many more of these pages to open, going by those that have been. */
function wantedOf(pages: PageRow[], leastShareWithData: number): number {
  const opened = pages.filter(({ recording }) => recording);
  const withData = opened.filter(({ recording }) => recording === 'own-data').length;
  // The first to be opened also brings what all of them share.
  if (withData > 1 && withData >= leastShareWithData * opened.length) return pages.length;
  return Math.max(0, opened.filter(({ recording }) => recording !== 'plain').length * PAGES_PER_FIND - opened.length);
}

/** The pages that are yet to be opened at their own address: the sample, and more where that has brought something. */
export function dueForRecording(pages: PageRow[]): PageRow[] {
  const unopened = (some: PageRow[]): PageRow[] => some.filter(({ recording }) => !recording);
  const ofGroups = groupsOf(pages).flatMap((group) => unopened(group).slice(0, wantedOf(group, 0)));
  if (ofGroups.length > 0) return [...new Set([...unopened(sampleOf(pages)), ...ofGroups])];
  // Pages such as `/oslo/weather` and `/bern/weather` are each a group of their own.
  const kinds = [...Map.groupBy(pages, ({ kind }) => kind).values()];
  const ofKinds = kinds.flatMap((kind) => unopened(kind).slice(0, wantedOf(kind, 0.5)));
  return [...new Set([...unopened(sampleOf(pages)), ...ofKinds])];
}
