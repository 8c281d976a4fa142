import { hasRoute } from '../../../app/hash-routes.ts';
import { postedQuery } from '../download/posted-queries.ts';
import { type Entry, hashOf, type Index, keyOf } from './format.ts';

/** So many entries are about 100 KB, which a page reads in a millisecond. */
const MOST_FOR_EVERY_PAGE = 1000;
const ENTRIES_PER_SHARD = 100;

export interface Listed {
  url: string;
  path: string;
  /** When the site was asked. */
  at: number;
  /** Scripts need it while they start, and cannot always wait for a shard. */
  isUrgent: boolean;
}

function entryOf({ url, path, at }: Listed): Entry {
  const posted = postedQuery(url);
  return [keyOf(new URL(posted?.url ?? url), at, posted?.body), posted?.url ?? url, path];
}

/** Splits the list of original addresses, so that what a page loads does not grow with the site. A file's own address must come first. */
export function indexOf(listed: Iterable<Listed>): { common: Omit<Index, 'hasSearch'>; shards: Entry[][] } {
  const origins: Index['origins'] = {};
  const [all, urgent]: [Entry[], Entry[]] = [[], []];
  for (const each of listed) {
    // Hash routes are the page's own business.
    if (hasRoute(each.url)) continue;
    const entry = entryOf(each);
    all.push(entry);
    if (each.isUrgent && urgent.length < MOST_FOR_EVERY_PAGE) urgent.push(entry);
    const folder = each.path.slice(0, each.path.indexOf('/'));
    if (!Object.hasOwn(origins, folder)) origins[folder] = new URL(each.url).origin;
  }
  if (all.length <= MOST_FOR_EVERY_PAGE) return { common: { entries: all, shards: 0, origins }, shards: [] };

  // A power of two, so that a site that grows a little keeps most of its shards as they are.
  const count = 2 ** Math.ceil(Math.log2(all.length / ENTRIES_PER_SHARD));
  const shards = Array.from({ length: count }, (): Entry[] => []);
  const paths = new Set<string>();
  for (const entry of all) {
    const [key, , path] = entry;
    const names = paths.has(path) ? [key] : [key, path];
    paths.add(path);
    for (const shard of new Set(names.map((name) => hashOf(name) % count))) shards[shard]?.push(entry);
  }
  return { common: { entries: urgent, shards: count, origins }, shards };
}
