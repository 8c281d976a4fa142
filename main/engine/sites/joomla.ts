import type { Application } from './application.ts';
import {
  folderBefore,
  folderInSettings,
  leaveOut,
  viewByKey,
  viewByValue,
  WHOLE_HOST,
  without,
} from './rule-makers.ts';

export const joomla: Application = {
  id: 'joomla',
  name: 'a Joomla site',
  promise: 'Print views, e-mail forms and the feeds of single pages will be left out.',
  signs: { generator: /^Joomla!/, markup: /<script[^<>]*class="joomla-script-options/ },
  locate: (page) =>
    folderInSettings(page, /"system\.paths":\s*\{\s*"root":\s*"([^"]*)"/) ??
    folderBefore(page, /\/(?:media\/(?:system|jui|vendor|templates)|templates\/[^/]+\/css)\//) ??
    WHOLE_HOST,
  rules: [
    leaveOut('account', /^administrator\/|[?&]option=com_users?(?:&|$)|(?:^|\/)component\/users?\//),
    leaveOut('share', /[?&]option=com_mailto(?:&|$)|(?:^|\/)component\/mailto\//),
    leaveOut('edit', /[?&]task=(?:\w+\.)?(?:edit|add)(?:&|$)/),
    viewByKey('print', 'print', 'tmpl layout page'),
    viewByValue('feed', 'format', 'feed', 'type'),
    viewByKey('sort', 'filter_order filter_order_Dir'),
    (link) =>
      /^0?$/.test(link.query.get('limitstart') ?? '-') && { kind: 'duplicate', page: without(link, 'limitstart') },
  ],
};
