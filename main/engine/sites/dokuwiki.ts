import type { Application, Rule } from './application.ts';
import { at, folderBefore, leaveOut, viewByKey, viewByValue, without } from './rule-makers.ts';

const COMPANIONS = 'rev rev2* difftype first sectok';

/** Every page links to the index under its own name. One index is enough. */
const index: Rule = ({ query, root }) => {
  if (!query.has('idx') && query.get('do') !== 'index') return undefined;
  const namespace = query.get('idx');
  const page = `${root}doku.php?${namespace ? `idx=${encodeURIComponent(namespace)}` : 'do=index'}`;
  return { kind: 'duplicate', page };
};

export const dokuwiki: Application = {
  id: 'dokuwiki',
  name: 'a DokuWiki',
  promise: 'Editing and history pages will be left out.',
  signs: { generator: /^DokuWiki\b/, markup: /<link[^<>]*\/lib\/exe\/css\.php/ },
  locate: (page) => folderBefore(page, /\/lib\/exe\//),
  rules: [
    // A snippet of code that a page offers as a file.
    ({ query, path }) => (query.get('do') === 'export_code' || path.startsWith('_export/code/')) && { kind: 'content' },
    leaveOut('account', /[?&]do=(?:login|logout|register|resendpwd|profile|admin|subscribe)(?:&|$)/),
    leaveOut('tools', /[?&]do=(?:recent|media|search)(?:&|$)|^lib\/exe\/(?:mediamanager|opensearch|ajax)\.php/),
    leaveOut('feed', /^feed\.php\?.*\bns=/),
    leaveOut('print', /^_export\//),
    viewByValue('edit', 'do', 'edit source draft revert', COMPANIONS),
    viewByValue('history', 'do', 'revisions diff', COMPANIONS),
    viewByValue('print', 'do', 'export_*', COMPANIONS),
    viewByValue('tools', 'do', 'backlink check', COMPANIONS),
    index,
    (link) =>
      Boolean(link.query.get('rev') || link.query.get('at')) && { kind: 'history', page: without(link, 'rev at') },
    // A picture's page differs only in the link back to where the visitor came from.
    at(/^(?:lib\/exe\/detail\.php|_detail\/)/, viewByKey('duplicate', 'id')),
    (link) => /^(?:show)?$/.test(link.query.get('do') ?? '-') && { kind: 'duplicate', page: without(link, 'do rev') },
  ],
  // Each page has a blank picture of its own, which gives the wiki a moment for its chores.
  embedRules: [at(/^lib\/exe\/(?:taskrunner|indexer)\.php$/, viewByKey('duplicate', '*'))],
  bundles: /\/lib\/exe\/(?:js|jquery)\.php\?/,
  indexes: () => ['doku.php?do=index'],
};
