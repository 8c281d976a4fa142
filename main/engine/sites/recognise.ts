import { decodeHTMLAttribute } from 'entities/decode';
import { type Installation, siteOf } from '../../../app/rules/learned.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Scan } from '../links/scan.ts';
import type { Application, Sample } from './application.ts';
import { blogger } from './blogger.ts';
import { cgit } from './cgit.ts';
import { discourse } from './discourse.ts';
import { dokuwiki } from './dokuwiki.ts';
import { drupal } from './drupal.ts';
import { gitweb } from './gitweb.ts';
import { joomla } from './joomla.ts';
import { listing } from './listing.ts';
import { mediawiki } from './mediawiki.ts';
import { moodle } from './moodle.ts';
import { phpbb } from './phpbb.ts';
import { shopify } from './shopify.ts';
import { wordpress } from './wordpress.ts';

/** WordPress comes last, since other applications on its host borrow its styles. */
const ALL = [
  mediawiki,
  dokuwiki,
  cgit,
  gitweb,
  phpbb,
  discourse,
  drupal,
  joomla,
  moodle,
  blogger,
  shopify,
  listing,
  wordpress,
];

export const APPLICATIONS: ReadonlyMap<string, Application> = new Map(ALL.map((each) => [each.id, each]));

const NAMED_BY_GENERATOR = new RegExp(ALL.flatMap(({ signs }) => signs.generator?.source ?? []).join('|'), 'i');
const READ_BYTES = 96 * 1024;
const ADDRESS = /\s(?:href|src)=(?:"([^"<>]*)"|'([^'<>]*)')/g;

export interface Page {
  url: Address;
  headers: Sample['headers'];
  bytes: Buffer;
  scan: Pick<Scan, 'title' | 'generator' | 'base'>;
}

/** Whether a page says outright what made it, which takes no look at its markup. */
export const namesItsMaker = ({ title = '', generator = '' }: Page['scan']): boolean =>
  listing.signs.title?.test(title) || (generator !== '' && NAMED_BY_GENERATOR.test(generator));

/** Whether a document is an application's own, whose scripts name modules and toolbar icons, and no files worth a guess. */
export const namesNoFiles = (url: Address, { generator = '' }: Page['scan']): boolean =>
  ALL.some(({ bundles, signs }) => bundles && (bundles.test(url) || signs.generator?.test(generator)));

function sampleOf({ url, headers, bytes, scan }: Page): Sample {
  const ends = bytes.length > 2 * READ_BYTES ? [bytes.subarray(0, READ_BYTES), bytes.subarray(-READ_BYTES)] : [bytes];
  const markup = ends.join('\n');
  const base = URL.parse(scan.base ?? '', url) ?? url;
  const addresses = (): URL[] =>
    [...markup.matchAll(ADDRESS)].flatMap(([, a, b]) => URL.parse(decodeHTMLAttribute(a ?? b ?? ''), base) ?? []);
  return { url: new URL(url), title: scan.title ?? '', generator: scan.generator ?? '', headers, markup, addresses };
}

const shows = (page: Sample, { generator, title, markup, headers = {} }: Application['signs']): boolean | undefined =>
  generator?.test(page.generator) ||
  title?.test(page.title) ||
  Object.entries(headers).some(([name, pattern]) => pattern.test(page.headers[name] ?? '')) ||
  markup?.test(page.markup);

/** The application that served a page, if Sitefold knows it. */
export function recognise(page: Page): Installation | undefined {
  const sample = sampleOf(page);
  for (const { id, signs, locate } of ALL) {
    const location = shows(sample, signs) && locate(sample);
    if (location) return { application: id, site: siteOf(sample.url.host), facts: {}, ...location };
  }
  return undefined;
}
