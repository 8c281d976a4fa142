import { TextDecoder } from '@exodus/bytes/encoding.js';
import type { Document, Element } from 'domhandler';
import { parse } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { XHTML } from '../../../app/rules/type-names.ts';
import { charsetOf, type Format } from '../links/charset.ts';
import { pageText } from '../links/text.ts';
import { caseless } from '../mirror/names.ts';
import type { SavedRow } from '../store/rows.ts';
import type { ExportedCopy } from './source.ts';

const SELF_CLOSED = /<(?!(?:br|hr|img|input|link|meta|col|area)\b)([a-z][\w:-]*)((?:\s[^<>]*)?)\/>/gi;
/** Where lazy loaders keep a picture's real address. */
const LAZY_SOURCES = ['data-src', 'data-lazy-src', 'data-original', 'data-lazy'];
const SOURCE_SETS = ['data-srcset', 'data-lazy-srcset', 'srcset'];

/** A saved document says its own encoding. */
export const decoded = (bytes: Buffer, format: Format = 'html'): string =>
  new TextDecoder(charsetOf(bytes, format).encoding).decode(bytes);

/** The tree that a browser builds from a saved page. */
export function parsePage({ type }: SavedRow, bytes: Buffer): Document {
  const markup = type === XHTML ? decoded(bytes).replace(SELF_CLOSED, '<$1$2></$1>') : decoded(bytes);
  return parse(markup, { treeAdapter: adapter });
}

/** The addresses that a picture may be shown from, the likeliest first. */
export function pictureSources({ attribs }: Element): string[] {
  const candidates = (set = ''): string[] =>
    set.split(/,\s+|(?<=\s\S+[wx]),/).map((each) => each.trim().split(/\s/)[0] ?? '');
  const named = [...LAZY_SOURCES, 'src'].map((name) => attribs[name]?.trim() ?? '');
  const all = [...named, ...SOURCE_SETS.flatMap((name) => candidates(attribs[name]).reverse())].filter(Boolean);
  // Beside any other address, inline data is a placeholder.
  return all.toSorted((a, b) => Number(a.startsWith('data:')) - Number(b.startsWith('data:')));
}

/** The language that the first page declares, as a BCP 47 tag. */
export function languageOf({ store }: ExportedCopy): string {
  const first = store.files.at(caseless(store.meta.get('entry')?.path ?? ''));
  const page = first && store.captures.source(first.id);
  return languageTag(page && pageText(page.bytes, page.charset).lang) ?? 'en';
}

export function languageTag(declared: string | undefined): string | undefined {
  try {
    return declared ? Intl.getCanonicalLocales(declared.trim().replaceAll('_', '-'))[0] : undefined;
  } catch {
    return undefined;
  }
}
