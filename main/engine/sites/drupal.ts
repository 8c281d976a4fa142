import type { Application } from './application.ts';
import { folderBefore, folderInSettings, leaveOut, viewByKey, viewByPath, WHOLE_HOST } from './rule-makers.ts';

/** Addresses may begin with the script, with a language, or be the value of `q`. */
const route = (pattern: string): RegExp =>
  new RegExp(`^(?:index\\.php/?)?(?:\\?q=)?(?:[a-z]{2}(?:-[a-z]+)?/)?(?:${pattern})(?:[/?&]|$)`);

export const drupal: Application = {
  id: 'drupal',
  name: 'a Drupal site',
  promise: 'Reply forms, revisions and sorted lists will be left out.',
  signs: {
    generator: /^Drupal\b/,
    markup: /<script[^<>]*(?:data-drupal-selector=|\/misc\/drupal\.js)/,
    headers: { 'x-generator': /^Drupal\b/ },
  },
  locate: (page) =>
    folderInSettings(page, /(?:"path":\{"baseUrl"|Drupal\.settings, \{"basePath"):"([^"]+)"/) ??
    folderBefore(page, /\/(?:sites\/[^/]+\/(?:files|themes)|core\/(?:misc|themes))\//) ??
    WHOLE_HOST,
  rules: [
    leaveOut('account', route('user/(?:login|logout|register|password)|admin')),
    leaveOut('reply', route('comment/reply')),
    leaveOut('edit', route('node/add|(?:node|comment|user)/\\d+/(?:edit|delete)')),
    leaveOut('history', route('node/\\d+/revisions')),
    leaveOut('print', route('print(?:pdf)?/\\d+|book/export/html')),
    leaveOut('share', route('printmail')),
    viewByPath('feed', /(?<=taxonomy\/term\/\d+)(?:\/(?:all|0))?\/feed$/),
    viewByKey('sort', 'sort_by sort_order items_per_page'),
    (link) => link.query.has('order') && viewByKey('sort', 'sort', 'order')(link),
    viewByKey('duplicate', 'destination'),
  ],
};
