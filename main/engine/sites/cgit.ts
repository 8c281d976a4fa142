import type { Application, Link, Ruling } from './application.ts';
import { without } from './rule-makers.ts';

const COMMANDS = 'about|atom|blame|blob|commit|diff|log|patch|plain|rawdiff|refs|snapshot|stats|summary|tag|tree';
const HOLDS_COMMAND = new RegExp(`/(?:${COMMANDS})/`);
const COMMAND = new RegExp(`(?:^|/)(${COMMANDS})(?:/(.*))?$`);
const OF_ONE_COMMIT = /-[\da-f]{40,}\.[\w.]+$/;
const DISPLAY_KEYS = 'showmsg follow context ignorews dt ss';

/** `/repo/log/src/a.c` as its command and file. Without a virtual root, that path is the value of `url`. */
function parse({ url, path, query, facts }: Link) {
  const inQuery = query.get('url');
  const place = inQuery ?? path;
  // Below the root there is first the repository's name, unless the root is one repository's.
  const start = facts.repository ? 0 : place.indexOf('/');
  const [rest = '', command = 'summary', file = ''] = (start < 0 ? null : COMMAND.exec(place.slice(start))) ?? [];
  const repository = place.slice(0, place.length - rest.length).replace(/(?<=[^/])$/, '/');
  /** The same repository's page for another command, with only these keys. */
  const pageFor = (other: string, keys: string[]): string => {
    const fields = keys.filter((key) => query.has(key)).map((key) => `${key}=${escaped(query.get(key) ?? '')}`);
    if (inQuery !== null) return `?${[`url=${escaped(repository + other)}`, ...fields].join('&')}`;
    const folder = url.pathname.slice(0, url.pathname.length - path.length) + repository;
    return folder + other + (fields.length > 0 ? `?${fields.join('&')}` : '');
  };
  return { command, file, pageFor };
}

const escaped = (value: string): string => encodeURIComponent(value).replaceAll('%2F', '/');

function judge(link: Link): Ruling {
  const { query, from = '' } = link;
  const { command, file, pageFor } = parse(link);
  const isPinned = query.has('id') || query.has('id2');
  if (query.has('q') || query.has('s')) return { kind: 'sort', page: without(link, 'q qt s ofs') };
  switch (command) {
    case 'atom':
      return { kind: 'feed' };
    case 'stats':
      return { kind: 'tools' };
    case 'blame':
      return { kind: 'history', page: pageFor(`tree/${file}`, ['h']) };
    case 'diff':
    case 'rawdiff':
    case 'patch':
      return { kind: 'history', page: pageFor('commit/', query.has('id') ? ['id'] : ['h']) };
    case 'snapshot':
      return OF_ONE_COMMIT.test(file) ? { kind: 'history' } : { kind: 'content' };
    case 'tag':
      return query.has('h') && isPinned ? { kind: 'duplicate', page: pageFor('tag/', ['h']) } : { kind: 'content' };
    case 'commit':
      if (query.has('id')) return { kind: 'duplicate', page: pageFor('commit/', ['id']) };
  }
  // A tag's page offers the whole repository again, as it was then.
  if (query.has('h') && /\/tag\/(?:[?&]|$)/.test(from)) return { kind: 'history' };
  if (command === 'commit') return { kind: 'duplicate', page: pageFor('commit/', ['h']) };
  if (isPinned) return { kind: 'history' };
  if (command === 'log' && file) return { kind: 'history', page: pageFor(`tree/${file}`, ['h']) };
  return { kind: 'duplicate', page: without(link, DISPLAY_KEYS) };
}

export const cgit: Application = {
  id: 'cgit',
  name: 'a cgit code browser',
  promise: 'Each commit and each file of a branch will be saved once, without the older versions of every file.',
  signs: { generator: /^cgit\b/ },
  locate({ markup, url }) {
    const folderOf = (pattern: RegExp): string | undefined => {
      const href = pattern.exec(markup)?.[1];
      return href === undefined ? undefined : URL.parse(href, url)?.pathname;
    };
    const index =
      folderOf(/<td class='main'><a href='([^']*)'>index</) ?? folderOf(/<a class='active' href='([^']*)'>index</);
    const repository = folderOf(/href='([^'?]*\/)refs\/(?:\?[^']*)?'>refs</);
    // A repository called `tools/log` would pass for the log of `tools`.
    if (repository && HOLDS_COMMAND.test(repository.slice(index?.length)))
      return { root: repository, facts: { repository: 'one' } };
    if (index) return { root: index.replace(/(?<=\.cgi)$/, url.pathname.includes('.cgi/') ? '/' : '') };
    return repository ? { root: repository, facts: { repository: 'one' } } : undefined;
  },
  rules: [judge],
};
