import type { Application } from './application.ts';
import { at, folderInSettings, leaveOut, viewByKey } from './rule-makers.ts';

export const moodle: Application = {
  id: 'moodle',
  name: 'a Moodle site',
  promise: 'The calendar, reply forms and print views will be left out.',
  signs: { markup: /(?:<script[^<>]*>|<!\[CDATA\[)[^<]*\bM\.cfg = \{"wwwroot":/ },
  locate: (page) => folderInSettings(page, /"wwwroot":"([^"]+)"/),
  rules: [
    leaveOut('account', /^(?:login|admin|message)\/|^user\/(?:edit|preferences|files)\w*\.php/),
    leaveOut('tools', /^(?:calendar|report|search)\/|^(?:course|mod\/forum)\/search\.php/),
    leaveOut('reply', /^mod\/forum\/post\.php/),
    leaveOut('edit', /^course\/(?:edit\w*|mod|modedit)\.php|^mod\/\w+\/edit\.php/),
    leaveOut('history', /^mod\/wiki\/(?:history|diff|viewversion)\.php/),
    leaveOut('print', /^mod\/(?:book\/tool\/print\/|wiki\/prettyview\.php|glossary\/print\.php)/),
    leaveOut('feed', /^rss\/file\.php/),
    // `parent` stays: a threaded discussion shows each reply only at such an address.
    at(/^mod\/forum\/discuss\.php$/, viewByKey('duplicate', 'mode')),
    at(/^mod\/forum\/view\.php$/, viewByKey('sort', 'o')),
    viewByKey('sort', 'tsort tdir thide tshow tifirst tilast sortkey sortorder'),
  ],
};
