import bytes from 'bytes';
import { type Settings, settingsSchema } from './project.ts';
import { shellLine } from './shell-quoting.ts';

export const SETTING_GROUPS = {
  scope: 'What to copy',
  duplicates: 'Duplicates',
  types: 'File types',
  sitemaps: 'Sitemaps',
  speed: 'Speed',
  limits: 'Limits',
  connection: 'Connection',
  scripts: 'Scripts',
} as const;

export type SettingGroup = keyof typeof SETTING_GROUPS;
export type SettingName = Exclude<keyof Settings, 'startUrls'>;

export interface Choice {
  value: string;
  label: string;
  /** Where each choice has a flag of its own. */
  flag?: string;
}

/** How one setting appears in the terminal and in the window. A switch has `flag` for on and `--no-…` for off. */
export interface SettingField {
  flag: string;
  label: string;
  help: string;
  /** For a switch that is on by default: what turning it off does. */
  helpOff?: string;
  kind: 'switch' | 'choice' | 'list' | 'number' | 'size' | 'text';
  group: SettingGroup;
  /** What the terminal's help calls the value. */
  value?: string;
  example?: string;
  choices?: Choice[];
}

export const SETTING_FIELDS: Record<SettingName, SettingField> = {
  scope: {
    flag: '--scope',
    kind: 'choice',
    group: 'scope',
    value: 'scope',
    label: 'How much',
    help: 'Which pages belong to the copy. Pictures, styles and fonts always come, wherever they are hosted.',
    choices: [
      { value: 'page', label: 'This page' },
      { value: 'section', label: 'This section' },
      { value: 'site', label: 'The whole site' },
      { value: 'domain', label: 'The site with its subdomains' },
    ],
  },
  sections: {
    flag: '--section',
    kind: 'list',
    group: 'scope',
    value: '+path|-path',
    label: 'Sections',
    example: '-/blog/',
    help: 'Keep (+) or leave out (-) the pages under a path. The deepest wins, and -/ is everything else.',
  },
  filters: {
    flag: '--filter',
    kind: 'list',
    group: 'scope',
    value: '+glob|-glob',
    label: 'Filters',
    example: '-*.zip',
    help: 'Include (+) or leave out (-) matching addresses. The last match wins.',
  },
  depth: {
    flag: '--depth',
    kind: 'number',
    group: 'scope',
    value: 'n',
    label: 'Depth',
    help: 'Follow at most this many links from a start address.',
  },
  allowedHosts: {
    flag: '--allow-host',
    kind: 'list',
    group: 'scope',
    value: 'host',
    label: 'Allowed hosts',
    example: 'docs.example.com',
    help: 'Treat this host as part of the site, in links and in sitemaps.',
  },
  linkedFiles: {
    flag: '--linked-files',
    kind: 'switch',
    group: 'scope',
    label: 'Linked files',
    help: 'Save the documents and full-size pictures that pages link to, wherever they are kept.',
    helpOff: 'Leave links to documents and pictures outside the scope live.',
  },
  everything: {
    flag: '--everything',
    kind: 'switch',
    group: 'scope',
    label: 'Copy the clutter too',
    help: 'Also copy editing and history pages, calendars without end and the like. Such a copy may never finish.',
  },
  included: {
    flag: '--include',
    kind: 'list',
    group: 'scope',
    value: 'clutter',
    label: 'Included clutter',
    example: 'mediawiki:history',
    help: 'Copy one kind of clutter after all. The report names each kind that was left out.',
  },
  obeyRobots: {
    flag: '--robots',
    kind: 'switch',
    group: 'scope',
    label: 'Obey robots.txt',
    help: 'Leave out what the site asks copiers to leave alone.',
    helpOff: 'Ignore robots.txt. Use this only where you have permission.',
  },

  stripQuery: {
    flag: '--strip-query',
    kind: 'list',
    group: 'duplicates',
    value: 'rule',
    label: 'Strip-query rules',
    example: 'example.com=sid,ref',
    help: 'Query keys that do not make a different page, as [pattern=]key,key. The last matching rule wins.',
  },
  keepTrackingKeys: {
    flag: '--keep-tracking-keys',
    kind: 'switch',
    group: 'duplicates',
    label: 'Keep tracking keys',
    help: 'Count addresses that differ in utm_source, fbclid and the like as different pages.',
  },
  foldUrls: {
    flag: '--fold-urls',
    kind: 'switch',
    group: 'duplicates',
    label: 'Fold similar addresses',
    help: 'Count http and https, www. and the bare host, and reordered queries as one page.',
    helpOff: 'Keep http and https, www. and the bare host, and reordered queries apart.',
  },
  hostAliases: {
    flag: '--host-alias',
    kind: 'list',
    group: 'duplicates',
    value: 'alias=host',
    label: 'Host aliases',
    example: 'm.example.com=example.com',
    help: 'Count one host as another name for a second.',
  },

  allowTypes: {
    flag: '--allow-type',
    kind: 'list',
    group: 'types',
    value: 'glob',
    label: 'Allowed file types',
    example: 'image/*',
    help: 'Save only files whose content is of these types. Without any, every type is saved.',
  },

  readSitemaps: {
    flag: '--sitemaps',
    kind: 'switch',
    group: 'sitemaps',
    label: 'Read sitemaps',
    help: "Find pages through the site's own sitemaps.",
    helpOff: "Leave the site's own sitemaps unread.",
  },
  sitemapUrls: {
    flag: '--sitemap',
    kind: 'list',
    group: 'sitemaps',
    value: 'url',
    label: 'Extra sitemaps',
    example: 'https://example.com/pages.xml',
    help: 'Read this sitemap too.',
  },
  strictSitemaps: {
    flag: '--strict-sitemaps',
    kind: 'switch',
    group: 'sitemaps',
    label: 'Strict sitemaps',
    help: 'Drop entries that are on another host than their sitemap.',
    helpOff: 'Treat sitemap entries on other hosts as ordinary links.',
  },
  sniffSitemaps: {
    flag: '--sniff-sitemaps',
    kind: 'switch',
    group: 'sitemaps',
    label: 'Recognise linked sitemaps',
    help: 'Read a linked document as a sitemap when its content is one.',
  },

  gentle: {
    flag: '--gentle',
    kind: 'switch',
    group: 'speed',
    label: 'Gentle',
    help: 'Go slowly, for small or fragile sites.',
  },
  connections: {
    flag: '--connections',
    kind: 'number',
    group: 'speed',
    value: 'n',
    label: 'Connections',
    help: 'The most requests at once to one host. Without it, Sitefold finds the pace itself.',
  },
  maxRate: {
    flag: '--max-rate',
    kind: 'size',
    group: 'speed',
    value: 'bytes',
    label: 'Speed limit',
    example: '500k',
    help: 'Download at most this much a second.',
  },
  timeout: {
    flag: '--timeout',
    kind: 'number',
    group: 'speed',
    value: 'seconds',
    label: 'Timeout',
    help: 'Give a request up after this many seconds of silence.',
  },
  retries: {
    flag: '--retries',
    kind: 'number',
    group: 'speed',
    value: 'n',
    label: 'Retries',
    help: 'How often a failed request is tried again.',
  },

  maxPages: {
    flag: '--max-pages',
    kind: 'number',
    group: 'limits',
    value: 'n',
    label: 'Page limit',
    help: 'Stop after this many pages.',
  },
  maxSize: {
    flag: '--max-size',
    kind: 'size',
    group: 'limits',
    value: 'bytes',
    label: 'Size limit',
    example: '2G',
    help: 'Stop when the copy is this large.',
  },
  maxFileSize: {
    flag: '--max-file-size',
    kind: 'size',
    group: 'limits',
    value: 'bytes',
    label: 'File size limit',
    example: '20MB',
    help: 'Leave out files larger than this.',
  },
  maxFileMinutes: {
    flag: '--max-file-minutes',
    kind: 'number',
    group: 'limits',
    value: 'n',
    label: 'Minutes for one file',
    example: '600',
    help: 'How long a download of unknown size may take, if not two hours.',
  },

  userAgent: {
    flag: '--user-agent',
    kind: 'text',
    group: 'connection',
    value: 'text',
    label: 'User agent',
    help: 'How Sitefold names itself to sites.',
  },
  proxy: {
    flag: '--proxy',
    kind: 'text',
    group: 'connection',
    value: 'url',
    label: 'Proxy',
    example: 'socks5://localhost:1080',
    help: 'An HTTP, HTTPS or SOCKS proxy to go through.',
  },
  trustedHosts: {
    flag: '--trust-host',
    kind: 'list',
    group: 'connection',
    value: 'host',
    label: 'Trusted hosts',
    example: 'intranet.example',
    help: "Accept this host's certificate although it fails the check.",
  },

  render: {
    flag: '--render',
    kind: 'choice',
    group: 'scripts',
    label: 'Run scripts',
    help: 'Whether pages are built in a browser before they are saved. With "Never", no browser checks the copy either.',
    choices: [
      { value: 'auto', label: 'When a page is empty without them', flag: '--auto-render' },
      { value: 'always', label: 'On every page', flag: '--render' },
      { value: 'never', label: 'Never', flag: '--no-render' },
    ],
  },
};

export const SETTING_NAMES = Object.keys(SETTING_FIELDS) as SettingName[];

export const defaultOf = <Name extends SettingName>(name: Name): Settings[Name] =>
  settingsSchema.shape[name].parse(undefined) as Settings[Name];

export const negatedFlag = (flag: string): string => flag.replace('--', '--no-');

/** Reads `1500`, `500k`, `20MB` or `1.5 GiB`. Units are powers of 1024. */
export function parseSize(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])i?)?b?$/i.exec(text.trim());
  return match ? (bytes.parse(`${match[1]}${match[2] ? `${match[2]}b` : ''}`) ?? undefined) : undefined;
}

/** The shortest text that `parseSize` reads as exactly this size. */
export function sizeText(size: number): string {
  const rounded = bytes.format(size, { decimalPlaces: 1 }) ?? '';
  return size >= 1024 && parseSize(rounded) === size ? rounded : String(size);
}

function argumentsFor(name: SettingName, value: Settings[SettingName]): string[] {
  const { flag, kind, choices } = SETTING_FIELDS[name];
  if (typeof value === 'boolean') return [value ? flag : negatedFlag(flag)];
  if (Array.isArray(value)) return (value.length ? value : ['']).flatMap((item) => [flag, item]);
  if (value === null) return [flag, kind === 'text' ? '' : 'none'];
  const ownFlag = choices?.find((choice) => choice.value === value)?.flag;
  return ownFlag ? [ownFlag] : [flag, kind === 'size' ? sizeText(Number(value)) : String(value)];
}

/** A command to paste into a shell: `words`, then the options that make `settings` so. */
export function commandLine(words: string[], settings: Partial<Settings> = {}): string {
  const options = SETTING_NAMES.flatMap((name) => {
    const value = settings[name];
    return value === undefined ? [] : argumentsFor(name, value);
  });
  return shellLine(['sitefold', ...words, ...options]);
}

export const changedSettings = (settings: Settings): SettingName[] =>
  SETTING_NAMES.filter((name) => JSON.stringify(settings[name]) !== JSON.stringify(defaultOf(name)));

/** The command that makes the same copy. Settings hold no secrets, so neither does this. */
export function equivalentCommand(settings: Settings, folder: string): string {
  return commandLine(
    ['copy', ...settings.startUrls, '--out', folder],
    Object.fromEntries(changedSettings(settings).map((name) => [name, settings[name]])),
  );
}
