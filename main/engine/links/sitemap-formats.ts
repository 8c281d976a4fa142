import { decodeXML } from 'entities/decode';
import sax from 'sax';
import type { SitemapReason } from '../../../app/reasons.ts';

export interface SitemapEntry {
  loc: string;
  isSitemap: boolean;
}

/** Ends the reading of a sitemap. The entries before it stand. */
export class SitemapFault extends Error {
  readonly reason: SitemapReason;

  constructor(reason: SitemapReason, detail = '') {
    super(detail);
    this.reason = reason;
  }
}

/** Takes a sitemap's text piece by piece, and hands over each entry once it is complete. */
export interface FormatReader {
  write(text: string): void;
  end(): void;
}

type OnEntry = (entry: SitemapEntry) => void;

/** For each root element, the element of an entry and the children that may hold its address, best first. */
const FORMATS = new Map([
  ['urlset', { entry: 'url', fields: ['loc'] }],
  ['sitemapindex', { entry: 'sitemap', fields: ['loc'] }],
  ['rss', { entry: 'item', fields: ['link', 'guid'] }],
  ['rdf', { entry: 'item', fields: ['link'] }],
  ['feed', { entry: 'entry', fields: ['link'] }],
]);

export const isSitemapRoot = (name: string | undefined): boolean => FORMATS.has(name ?? '');

/** sax loses its place at a bare `&`, so it never sees one. No entity is expanded that way either. */
const AMPERSAND = '\x9f';
const DEEPEST = 200;
/** Longer than any address, so that a cut one is still turned down as too long. */
const LONGEST_TEXT = 65_536;

export const isWebAddress = (text: string): boolean => /^https?:\/\/[^\s/]+(?:\/|$)/i.test(text);

const unmasked = (text: string): string => text.replaceAll(AMPERSAND, '&');

/** Reads a urlset, an index, an RSS feed or an Atom feed. */
export function xmlReader(onEntry: OnEntry): FormatReader {
  const parser = sax.parser(true);
  let root = '';
  let prefix = '';
  let format = { entry: '', fields: [''] };
  let depth = 0;
  let closed = false;
  /** The depth of the open entry, or 0. */
  let entryDepth = 0;
  let found: (string | undefined)[] = [];
  /** Where in `found` text goes at present, or -1. The slot after the fields is for the entry's own text. */
  let slot = -1;
  /** Text since the last tag. It comes in pieces, which may split an entity. */
  let raw = '';

  function append(text: string): void {
    const before = found[slot] ?? '';
    if (before.length < LONGEST_TEXT) found[slot] = before ? before + text : text.trimStart();
  }

  function flushText(): void {
    if (raw !== '') append(raw.includes(AMPERSAND) ? decodeXML(unmasked(raw)) : raw);
    raw = '';
  }

  function openRoot(name: string): void {
    root = name.slice(name.indexOf(':') + 1);
    // Only RSS 1.0 has entries in another namespace than its root.
    prefix = root === 'rdf' ? '' : name.slice(0, -root.length);
    const known = FORMATS.get(root);
    if (!known) throw new SitemapFault('not-a-sitemap', `it opens with <${name.slice(0, 40)}>`);
    format = { entry: prefix + known.entry, fields: known.fields.map((field) => prefix + field) };
  }

  parser.onopentag = ({ name: written, attributes }) => {
    if (closed) return;
    flushText();
    const name = written.toLowerCase();
    slot = -1;
    if (++depth > DEEPEST) throw new SitemapFault('damaged-sitemap', 'its elements nest too deeply');
    if (depth === 1) openRoot(name);
    else if (entryDepth === 0 && name === format.entry && depth <= 3) {
      entryDepth = depth;
      found = [];
      slot = format.fields.length;
    } else if (entryDepth > 0 && depth === entryDepth + 1) {
      const field = format.fields.indexOf(name);
      if (field < 0 || found[field]) return;
      const { href, rel = 'alternate' } = attributes as Record<string, string | undefined>;
      if (href === undefined) slot = field;
      else if (rel === 'alternate') found[field] = decodeXML(unmasked(href));
    }
  };
  parser.ontext = (text) => {
    if (slot >= 0 && raw.length < LONGEST_TEXT) raw += raw ? text : found[slot] ? text : text.trimStart();
  };
  parser.oncdata = (text) => {
    if (slot < 0) return;
    flushText();
    append(unmasked(text));
  };
  parser.onclosetag = () => {
    if (closed) return;
    flushText();
    slot = -1;
    if (depth === entryDepth) {
      entryDepth = 0;
      // Only the first field is sure to be meant as an address: a guid or loose text must look like one.
      const loc = found.find((text, at) => text && (at === 0 || isWebAddress(text.trim())))?.trim();
      if (loc) onEntry({ loc, isSitemap: root === 'sitemapindex' });
    }
    closed = --depth === 0;
  };
  parser.onerror = (error) => {
    // Caches and plug-ins append their notes after the root.
    if (closed) parser.resume();
    else if (root === '') throw new SitemapFault('not-a-sitemap');
    else throw new SitemapFault('damaged-sitemap', `${error.message.split('\n')[0]} in line ${parser.line + 1}`);
  };

  return {
    write(text) {
      if (!closed) parser.write(text.replaceAll('&', AMPERSAND));
    },
    end() {
      if (!closed)
        throw root ? new SitemapFault('damaged-sitemap', 'it ends too soon') : new SitemapFault('not-a-sitemap');
    },
  };
}

const LINE_END = /[\r\n]+/;

const entryLines = (lines: string[]): string[] =>
  lines.map((line) => line.trim()).filter((line) => line !== '' && !line.startsWith('#'));

/** Whether a text opens as a list of addresses, rather than as prose that has one in it. */
export function isAddressList(opening: string): boolean {
  const lines = entryLines(opening.split(LINE_END));
  return lines.length > 0 && (isWebAddress(lines[0] ?? '') || lines.filter(isWebAddress).length * 2 > lines.length);
}

/** Reads a sitemap of one address a line. */
export function textReader(onEntry: OnEntry): FormatReader {
  let unfinished = '';
  function write(text: string): void {
    const lines = (unfinished + text).split(LINE_END);
    unfinished = (lines.pop() ?? '').slice(0, LONGEST_TEXT);
    for (const loc of entryLines(lines)) onEntry({ loc, isSitemap: false });
  }
  return { write, end: () => write('\n') };
}
