import type { Application, Link, Ruling } from './application.ts';

const COMMIT_ID = /^[\da-f]{40,}$/;
const isBranch = (revision: string): boolean => revision === 'HEAD' || revision.startsWith('refs/heads/');

function judge({ url }: Link): Ruling | undefined {
  // Its fields are parted by semicolons.
  const pairs = url.search
    .slice(1)
    .split(';')
    .map((field) => field.split('=', 2));
  const { p, a = 'summary', h, hb, f, o, pg }: Record<string, string | undefined> = Object.fromEntries(pairs);
  const pageOf = (fields: Record<string, string | undefined>): string =>
    `?${Object.entries({ p, ...fields })
      .flatMap(([key, value]) => (value ? `${key}=${value}` : []))
      .join(';')}`;
  if (/^(?:rss|atom|opml|project_index)$/.test(a)) return { kind: 'feed' };
  if (!p) return o ? { kind: 'sort', page: url.pathname } : undefined;
  const branch = hb ?? (a === 'tree' && !f ? h : undefined) ?? 'HEAD';
  switch (a) {
    case 'search':
    case 'search_help':
      return { kind: 'tools' };
    // The page with the diff has all that the plain one has.
    case 'commit':
    case 'commitdiff':
      return { kind: 'duplicate', page: pageOf({ a: 'commitdiff', h: h ?? 'HEAD' }) };
    case 'log':
    case 'shortlog':
      if (h && !isBranch(h)) return { kind: 'history' };
      return {
        kind: 'duplicate',
        page: pageOf({ a: 'shortlog', h: h === 'HEAD' ? undefined : h, pg: pg === '0' ? undefined : pg }),
      };
    case 'tree':
    case 'blob':
    case 'blob_plain':
      return isBranch(branch) && (f || a === 'tree')
        ? { kind: 'duplicate', page: pageOf({ a, f, hb: branch }) }
        : { kind: 'history' };
    case 'snapshot':
      return COMMIT_ID.test(h ?? '') ? { kind: 'history' } : undefined;
  }
  return /^(?:history|blame|blobdiff|patch|commitdiff_plain)/.test(a) ? { kind: 'history' } : undefined;
}

export const gitweb: Application = {
  id: 'gitweb',
  name: 'a gitweb code browser',
  promise: 'Each commit and each file of a branch will be saved once, without the older versions of every file.',
  signs: { generator: /^gitweb\b/ },
  // With the project in the path, and not the query, there is only the evidence to go by.
  locate: ({ url }) => (url.pathname.includes('.git/') ? undefined : { root: url.pathname.replace(/[^/]*$/, '') }),
  rules: [judge],
};
