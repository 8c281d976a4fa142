import type { Application } from './application.ts';
import { folderInSettings, leaveOut, viewByKey, viewByPath, WHOLE_HOST } from './rule-makers.ts';

export const discourse: Application = {
  id: 'discourse',
  name: 'a Discourse forum',
  promise: 'Each topic will be saved once, without print views and sorted lists.',
  signs: { generator: /^Discourse\b/, headers: { 'x-discourse-route': /./ } },
  locate: (page) => folderInSettings(page, /name="discourse-base-uri" content="([^"]*)"/) ?? WHOLE_HOST,
  rules: [
    leaveOut('account', /^(?:login|signup|password-reset|admin|my|session|auth|new-topic|new-message)(?:[/?]|$)/),
    leaveOut('tools', /^search(?:\?|$)|^u\/[^/]+\/(?:activity|badges|notifications|messages|preferences)/),
    leaveOut('history', /^posts\/\d+\/revisions/),
    leaveOut('print', /^raw\/\d/),
    viewByPath('feed', /^((?:t|c|tag)\/.+)\.rss$/, '$1'),
    viewByPath('print', /^(t\/[^/]+\/\d+)\/print$/, '$1'),
    // The topic's own pages hold every post.
    viewByPath('duplicate', /^(t\/(?!\d+\/)[^/]+\/\d+)\/(?:\d+|last)$/, '$1'),
    // A category goes on at `l/latest?page=1`, or under whichever list it shows first. Only `latest` has every topic.
    (link) => !link.query.has('page') && viewByPath('sort', /^((?:c|tag)\/.+)\/l\/(?!latest$)\w+$/, '$1')(link),
    viewByKey('sort', 'order ascending period'),
    viewByKey('share', 'u'),
  ],
};
