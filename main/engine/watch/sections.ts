import { fieldsOf, isActionKey, isContentKey, isPagingKey, isSessionKey } from '../signs/query-keys.ts';

const MONTHS =
  'jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?';
const YEAR = '[12]\\d{3}';
const MONTH = `(?:0?[1-9]|1[0-2]|w\\d\\d?|${MONTHS})`;
const DATE = new RegExp(
  [
    `(?<![\\da-z])(?:${YEAR}[-/_]${MONTH}|${MONTH}[-/_]${YEAR}|(?:19|2\\d)\\d\\d(?:0[1-9]|1[0-2])(?:[0-3]\\d)?(?=$|[/&.]))(?![\\da-z])`,
    `[?&][\\w-]{0,20}(?:year|month|week|day|date)=-?\\d|[?&](?:y|yr)=${YEAR}\\b`,
    '[ck]alend(?:[ae]r|rier)[^\\d]{0,40}\\d',
  ].join('|'),
  'i',
);
const PAGED = /[/?&](?:page|paged|p)[/=-]?\d+/i;
const DATE_PART = new RegExp(`(%[\\da-f]{2})|((?<==)-)?\\d+|(?<![a-z])(?:${MONTHS})(?![a-z])`, 'gi');
/** Page numbers and versions multiply addresses too, but are no facets. */
const NUMBERED = /^(?:v|page-?)?[\d.]*(?:\.html?)?$/;

/** Where a page stands in a part of the site that might have no end. */
export interface Placing {
  kind: 'calendar' | 'query-facets' | 'path-facets';
  /** A glob that covers the section. */
  glob: string;
  /** The fields or folders that the address combines. */
  choices: string[];
  /** Nothing in the address is named like the choice of an item. */
  isNameless?: boolean;
}

/** A `*` in an address would start a wildcard of its own. */
const quoted = (text: string): string => text.replace(/\*[[(]*/g, '*');

function calendarGlob({ host, pathname, search }: URL): string {
  const shape = quoted(pathname + search)
    .replace(/([?&])([^=&]+)=[^&]*/g, (field, lead: string, key: string) =>
      isSessionKey(key) ? `${lead}${key}=*` : field,
    )
    .replace(DATE_PART, (part, escaped?: string) => escaped ?? (/\d/.test(part) ? '*[0-9]' : '*[a-z,A-Z]'));
  // Offsets run below zero as well.
  return host + shape.replace(/=\*\[0-9\](?=&|$)/g, '=*[file]');
}

export function placeOf(url: URL): Placing | undefined {
  const rest = url.pathname + url.search;
  if (DATE.test(rest) && !PAGED.test(rest)) return { kind: 'calendar', glob: calendarGlob(url), choices: [] };

  const choices = fieldsOf(url)
    .filter(({ key }) => !isPagingKey(key) && !isSessionKey(key))
    .flatMap(({ key, value }) => value.split(/[,|]/).map((part) => `${key}=${part}`));
  if (choices.length > 0) {
    const isNameless = !fieldsOf(url).some(({ key }) => isContentKey(key) || /id$|^t$/i.test(key));
    return { kind: 'query-facets', glob: `${url.host}${quoted(url.pathname)}?*`, choices, isNameless };
  }
  // No strip-query rule reaches a session id in the path.
  const session = /;\w*sess\w*=/i.exec(url.pathname)?.[0];
  if (session) return { kind: 'path-facets', glob: `${url.host}/*${session}*`, choices: [], isNameless: true };

  const [top, ...folders] = url.pathname.split('/').filter((segment) => !NUMBERED.test(segment));
  if (folders.length < 2 || !url.pathname.startsWith(`/${top}/`)) return undefined;
  return { kind: 'path-facets', glob: `${url.host}/${quoted(top ?? '')}/*`, choices: folders };
}

/** Narrows a section's glob to the choices that all its pages share, such as `route=shop` or a deeper folder. */
export function narrowed({ kind, glob, choices }: Placing, shared: string[], url: URL): string {
  if (kind === 'query-facets') {
    const field = shared.find((choice) => isActionKey(choice.split('=')[0] ?? '') && url.search.includes(choice));
    return field ? `${glob}${quoted(field)}*` : glob;
  }
  const depth = choices.findIndex((choice) => !shared.includes(choice));
  const deeper = `${glob.slice(0, -1)}${choices
    .slice(0, Math.max(depth, 0))
    .map((folder) => `${quoted(folder)}/`)
    .join('')}`;
  return kind === 'path-facets' && (url.host + url.pathname).startsWith(deeper) ? `${deeper}*` : glob;
}
