import type { ClutterKind } from '../../../app/clutter.ts';
import { fieldName, percentDecoded } from '../../../app/rules/spelling.ts';
import { keyMatcher } from '../../../app/rules/strip-query.ts';
import type { Link, Location, Rule, Sample } from './application.ts';

const words = (list: string): string[] => list.trim().split(/\s+/);

/** The link's address without some keys, which may hold `*`. The other fields keep their spelling. */
export function without({ url }: Pick<Link, 'url'>, keys: string): string {
  const isDropped = keyMatcher(words(keys));
  const fields = url.search.slice(1).split('&');
  const kept = fields.filter((field) => field && !isDropped(percentDecoded(fieldName(field))));
  return url.origin + url.pathname + (kept.length > 0 ? `?${kept.join('&')}` : '');
}

/** Any of `keys` makes a view of the page without them and their `companions`. */
export function viewByKey(kind: ClutterKind, keys: string, companions = ''): Rule {
  const isListed = keyMatcher(words(keys));
  return (link) => link.query.keys().some(isListed) && { kind, page: without(link, `${keys} ${companions}`) };
}

/** One of these values of `key` makes a view of the page without that key and its `companions`. */
export function viewByValue(kind: ClutterKind, key: string, values: string, companions = ''): Rule {
  const isListed = keyMatcher(words(values));
  return (link) => link.query.getAll(key).some(isListed) && { kind, page: without(link, `${key} ${companions}`) };
}

/** A path that matches is a view of the one that `replacement` makes of it. */
export const viewByPath =
  (kind: ClutterKind, pattern: RegExp, replacement = ''): Rule =>
  ({ root, path }) =>
    pattern.test(path) && { kind, page: root + path.replace(pattern, replacement) };

/** What matches, in its path and query, is clutter and belongs to no page. */
export const leaveOut =
  (kind: ClutterKind, pattern: RegExp): Rule =>
  ({ path, url }) =>
    pattern.test(path + url.search) && { kind };

/** The rule holds only for paths that match. */
export const at =
  (pattern: RegExp, rule: Rule): Rule =>
  (link) =>
    pattern.test(link.path) && rule(link);

/** The folder in which `pattern` starts, in the first of the page's addresses on its own host that holds it. */
export function folderBefore(page: Sample, pattern: RegExp): Location | undefined {
  for (const { host, pathname, search } of page.addresses()) {
    const start = host === page.url.host ? (pathname + search).search(pattern) : -1;
    if (start >= 0) return { root: pathname.slice(0, start + 1) };
  }
  return undefined;
}

/** The folder that a page's settings for its scripts name, as `pattern` captures it. JSON may escape its slashes. */
export function folderInSettings({ markup, url }: Sample, pattern: RegExp): Location | undefined {
  const home = pattern.exec(markup)?.[1]?.replace(/\\(?:\/|u002F)/gi, '/');
  const root = home === undefined ? undefined : URL.parse(home.replace(/\/?$/, '/'), url)?.pathname;
  return root === undefined ? undefined : { root };
}

export const WHOLE_HOST: Location = { root: '/' };
