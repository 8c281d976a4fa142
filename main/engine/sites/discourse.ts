import type { Application } from './application.ts';
import { leaveOut, viewByKey, viewByPath } from './rule-makers.ts';

export const discourse: Application = {
  id: 'discourse',
  name: 'a Discourse forum',
  promise: 'Each topic will be saved once, without print views and sorted lists.',
  signs: { generator: /^Discourse\b/, headers: { 'x-discourse-route': /./ } },
  locate: ({ markup }) => ({ root: `${/name="discourse-base-uri" content="(\/[^"]*?)\/?"/.exec(markup)?.[1] ?? ''}/` }),
  rules: [
    leaveOut('account', /^(?:login|signup|password-reset|admin|my|session|auth|new-topic|new-message)(?:[/?]|$)/),
    leaveOut('tools', /^search(?:\?|$)|^u\/[^/]+\/(?:activity|badges|notifications|messages|preferences)/),
    leaveOut('history', /^posts\/\d+\/revisions/),
    leaveOut('print', /^raw\/\d/),
    viewByPath('feed', /^((?:t|c|tag)\/.+)\.rss$/, '$1'),
    viewByPath('print', /^(t\/[^/]+\/\d+)\/print$/, '$1'),
    // The topic's own pages hold every post.
    viewByPath('duplicate', /^(t\/(?!\d+\/)[^/]+\/\d+)\/(?:\d+|last)$/, '$1'),
    viewByPath('sort', /^((?:c|tag)\/.+)\/l\/\w+$/, '$1'),
    viewByKey('sort', 'order ascending period', 'page'),
    viewByKey('share', 'u'),
  ],
};
