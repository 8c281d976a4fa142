import { fieldName, partsOf, percentDecoded } from '../../../app/rules/spelling.ts';
import type { UrlKey } from '../../../app/rules/url-key.ts';
import { isDateWord } from '../signs/dates.ts';
import { isToken } from '../signs/query-keys.ts';

/** The families of addresses that a page belongs to. Each name reads as a pattern: `#` is a number and `*` anything. */
export interface Kinship {
  /** Addresses that differ only in numbers, dates and tokens: `example.com/events/#/#`. */
  series?: string;
  /** The same keys at any path, as a calendar in every page's sidebar makes: `example.com/*?month`. */
  keys?: string;
  /** Addresses that combine `choices`, as the filters of a shop do: `example.com/shop?*`. */
  facets?: string;
  choices: string[];
}

const LEAST_FOLDERS_OF_FACETS = 3;
const NUMBERED = /^(?:v|page-?)?[\d.]+$/;

function shapeOf(part: string): string {
  if (!/\d/.test(part)) return part;
  return part.length >= 16 && isToken(part) && !/^[\d-]+$/.test(part) ? '*' : part.replace(/-?\d+/g, '#');
}

/** Beside a number, the name of a month is one too. */
const withoutMonths = (shape: string): string =>
  shape.replace(/\p{L}{3,}/gu, (word) => (isDateWord(word.toLowerCase()) ? '#' : word));

function seriesOf(path: string, fields: string[]): string | undefined {
  const values = fields.map((field) => {
    const [name, value] = [fieldName(field), percentDecoded(field.slice(fieldName(field).length + 1))];
    return field.includes('=')
      ? `${name}=${isToken(value) && /[a-z]/i.test(value) ? '*' : shapeOf(value)}`
      : shapeOf(field);
  });
  const shape =
    percentDecoded(path).split('/').map(shapeOf).join('/') + (fields.length > 0 ? `?${values.join('&')}` : '');
  if (!/[#*]/.test(shape)) return undefined;
  return /(?<!\d)[12]\d{3}(?!\d)/.test(path + fields.join()) ? withoutMonths(shape) : shape;
}

export function kinshipOf(key: UrlKey): Kinship {
  const { host, path, query } = partsOf(key);
  const fields = query ? query.split(/[&;]/) : [];
  const shape = query || /\d/.test(path) ? seriesOf(path, fields) : undefined;
  const series = shape && host + shape;
  if (query) {
    const choices = fields.flatMap((field) =>
      field.split(/,|%2C|%7C/).map((part, at) => (at ? `${fieldName(field)}=${part}` : part)),
    );
    const names = [...new Set(fields.map((field) => (field.includes('=') ? fieldName(field) : '*')))];
    return { series, keys: `${host}/*?${names.join('&')}`, facets: `${host}${path}?*`, choices };
  }
  if (path.endsWith('.html')) return { series, choices: [] };
  const [top, ...folders] = path.split('/').filter(Boolean);
  // The versions of a manual multiply its pages too, but one of them may differ anywhere.
  const hasFacets =
    folders.length >= LEAST_FOLDERS_OF_FACETS &&
    ![top, ...folders.slice(0, 2)].some((name) => NUMBERED.test(name ?? ''));
  return hasFacets ? { series, facets: `${host}/${top}/*`, choices: folders } : { series, choices: [] };
}

export const namesOf = ({ series, keys, facets }: Kinship): string[] =>
  [series, keys, facets].filter((name) => name !== undefined);
