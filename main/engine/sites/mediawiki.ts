import { percentDecoded } from '../../../app/rules/spelling.ts';
import type { Application, Link, Ruling, Sample } from './application.ts';

const EDITING = /^(?:edit|submit|formedit|editredlink|delete|protect|unprotect|move)$/;
/** Special pages that are a way to content. Their English names work in every language, by a redirect. */
const GATEWAYS = /^(?:AllPages|Categories|FilePath|Redirect|MyLanguage)(?:\/|$)/i;
/** Articles, the project's pages, files, help and categories. Links lead to the rest. */
const LISTED_NAMESPACES = [4, 6, 12, 14];
/** What takes a category or a list to its next page. */
const CONTINUATIONS = ['pagefrom', 'filefrom', 'subcatfrom', 'from', 'offset'];

const asTitle = (text: string): string => text.replaceAll(' ', '_');

/** As MediaWiki itself spells a title in an address. */
const spelled = (title: string): string =>
  encodeURIComponent(title.toWellFormed()).replace(/%(?:3B|40|24|2C|2F|3A)/g, decodeURIComponent);

/** A string from the settings that every page hands to its scripts. */
function setting({ markup }: Sample, name: string): string | undefined {
  const quoted = new RegExp(`"${name}": ?("(?:[^"\\\\]|\\\\["\\\\/]|\\\\u[\\da-f]{4})*")`, 'i').exec(markup)?.[1];
  return quoted && JSON.parse(quoted.replace(/\p{Cc}/gu, ''));
}

/** The wiki's own word for "Special", from the links that only special pages have. */
function specialNamespace(page: Sample, own: URL[]): string {
  const isSpecial = setting(page, 'wgCanonicalNamespace') === 'Special';
  const link = own.find(({ searchParams: query }) => query.get('feed') === 'atom' && !query.has('action'));
  const signIn = own.find(({ searchParams }) => searchParams.has('returnto'));
  const title = isSpecial ? setting(page, 'wgPageName') : (link ?? signIn)?.searchParams.get('title');
  return asTitle(title?.match(/^([^:]+):/)?.[1] ?? 'Special');
}

/** What stands before a title in an article's address, such as `/wiki/`. Empty where titles go in the query. */
function articlePath(page: Sample, own: URL[], special: string): string {
  const title = setting(page, 'wgPageName');
  for (const { pathname, search } of own) {
    const path = search ? '' : percentDecoded(pathname);
    const at = path.indexOf(`/${special}:`);
    if (at >= 0) return encodeURI(path.slice(0, at + 1));
  }
  const self = title && own.find(({ pathname, search }) => !search && percentDecoded(pathname).endsWith(`/${title}`));
  return self ? encodeURI(percentDecoded(self.pathname).slice(0, -title.length)) : '';
}

function titleOf({ url, query, facts }: Link): string | undefined {
  const { script = '', articles = '' } = facts;
  const isScript = url.pathname === script || `${url.pathname}index.php` === script;
  if (isScript) return asTitle(query.get('title') ?? '');
  const folder = [`${script}/`, articles].find((start) => start && url.pathname.startsWith(start));
  return folder && asTitle(query.get('title') ?? percentDecoded(url.pathname.slice(folder.length)));
}

function judgeSpecial({ query, facts, isRedirect }: Link, name: string): Ruling {
  const isPaging = query.keys().every((key) => ['title', 'from', 'namespace', 'offset'].includes(key));
  // A list of changes pages by time, and a list of pages by name.
  const goesOn = isPaging && (query.has('from') || /\D/.test(query.get('offset') ?? '')) && !/\d{14}/.test(`${query}`);
  if (goesOn || (isPaging && (isRedirect || GATEWAYS.test(name))))
    return { kind: 'content', continues: facts.articles || undefined };
  return { kind: query.has('feed') ? 'feed' : query.has('returnto') ? 'account' : 'tools' };
}

function judge(link: Link): Ruling | undefined {
  const { url, query, facts } = link;
  const title = titleOf(link);
  if (title === undefined) return undefined;
  const [, namespace, name = ''] = /^([^:]+):(.*)/.exec(title) ?? [];
  if (namespace === facts.special || namespace === 'Special') return judgeSpecial(link, name);
  if (query.size === 0 && facts.articles && !url.pathname.startsWith(`${facts.script}/`)) return undefined;

  const address = facts.articles ? facts.articles + spelled(title) : `${facts.script}?title=${spelled(title)}`;
  const page = title ? address : undefined;
  const action = query.get('action') ?? 'view';
  if (query.has('redlink')) return { kind: 'edit' };
  if (EDITING.test(action) || query.has('veaction')) return { kind: 'edit', page };
  if (action === 'history' || query.has('oldid') || query.has('diff')) return { kind: 'history', page };
  if (action !== 'view' || query.has('search')) return { kind: 'tools', page };
  if (query.has('printable')) return { kind: 'print', page };
  if (query.keys().some((key) => /^(?:uselang|useskin|mobileaction|useformat|redirect|limit|\w+until)$/.test(key)))
    return { kind: 'duplicate', page };
  if (CONTINUATIONS.some((key) => query.has(key))) return { kind: 'content', continues: page };
  return query.keys().every((key) => /^(?:title|action|curid)$/.test(key)) && page
    ? { kind: 'duplicate', page }
    : undefined;
}

export const mediawiki: Application = {
  id: 'mediawiki',
  name: 'a MediaWiki',
  promise: 'Editing and history pages will be left out.',
  signs: { generator: /^MediaWiki\b/, markup: /<script[^<>]*\/load\.php\?[^<>]*modules=startup/ },
  locate(page) {
    const own = page.addresses().filter(({ host }) => host === page.url.host);
    const program =
      own.find(({ pathname }) => pathname.endsWith('/api.php')) ??
      own.find(({ pathname }) => /\/(?:load|index)\.php$/.test(pathname));
    if (!program) return undefined;
    const folder = program.pathname.replace(/[^/]*$/, '');
    const special = specialNamespace(page, own);
    const articles = articlePath(page, own, special);
    const root = !articles || articles.startsWith(folder) ? folder : '/';
    return { root, facts: { script: `${folder}index.php`, articles, special } };
  },
  rules: [judge],
  embedRules: [
    // Each icon has a PNG beside its SVG, for browsers that are long gone.
    ({ url, query }) =>
      url.pathname.endsWith('/load.php') && query.get('format') === 'rasterized' && { kind: 'duplicate' },
    // A file's page shows the same pictures as the articles, with the time of their upload.
    ({ url }) => /^\?\d{14}$/.test(url.search) && { kind: 'duplicate', page: url.pathname },
  ],
  bundles: /\/load\.php\?.*\bmodules=/,
  indexes({ script, articles }) {
    const special = articles ? `${articles}Special:` : `${script}?title=Special:`;
    const byNamespace = LISTED_NAMESPACES.map((number) => `${articles ? '?' : '&'}namespace=${number}`);
    return [`${special}Categories`, ...['', ...byNamespace].map((query) => `${special}AllPages${query}`)];
  },
};
