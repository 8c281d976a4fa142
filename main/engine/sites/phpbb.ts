import type { Application } from './application.ts';
import { at, folderBefore, leaveOut, viewByKey, viewByValue, without } from './rule-makers.ts';

const TOPIC = /^viewtopic\.php$/;

export const phpbb: Application = {
  id: 'phpbb',
  name: 'a phpBB forum',
  promise: 'Each topic will be saved once, without reply forms and print views.',
  signs: { markup: /<body id="phpbb"/ },
  locate: (page) => folderBefore(page, /\/(?:styles\/[^/]+\/theme\/|(?:viewforum|ucp|search)\.php)/),
  rules: [
    ({ path, query }) =>
      path === 'ucp.php' && /^(?:terms|privacy)$/.test(query.get('mode') ?? '') && { kind: 'content' },
    leaveOut('reply', /^(?:posting|report)\.php|^app\.php\/post\/\d+\/report/),
    leaveOut('account', /^(?:ucp|mcp)\.php|^adm\/|^app\.php\/user\//),
    leaveOut('share', /^memberlist\.php\?.*\bmode=(?:email|contact)/),
    leaveOut('tools', /^(?:search|viewonline|cron)\.php/),
    leaveOut('feed', /^(?:app\.php\/)?feed\/(?:forum|topic)\/|^feed\.php\?.*\b[ft]=/),
    at(TOPIC, viewByValue('print', 'view', 'print')),
    at(TOPIC, ({ query }) => /^(?:next|previous)$/.test(query.get('view') ?? '') && { kind: 'duplicate' }),
    // A post's own address shows a page of its topic, and does not say which.
    at(TOPIC, ({ query }) => query.has('p') && !query.has('t') && { kind: 'duplicate' }),
    at(TOPIC, (link) => link.query.has('t') && viewByKey('duplicate', 'f p view hilit')(link)),
    at(/^(?:viewtopic|viewforum|memberlist)\.php$/, viewByKey('sort', 'sk sd st first_char')),
    (link) => link.query.get('start') === '0' && { kind: 'duplicate', page: without(link, 'start') },
  ],
  sessionKeys: ['sid'],
};
