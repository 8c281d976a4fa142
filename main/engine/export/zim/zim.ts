import { isUtf8 } from 'node:buffer';
import { iso6393To1 } from 'iso-639-3/iso6393-to-1.js';
import {
  CSS,
  HTML,
  isPageType,
  isTextType,
  JAVASCRIPT,
  JSON_TYPE,
  PLAIN_TEXT,
  UNKNOWN_BINARY,
} from '../../../../app/rules/type-names.ts';
import { version } from '../../../../package.json';
import type { SavedRow } from '../../store/rows.ts';
import { decoded, languageOf } from '../dom.ts';
import { Output } from '../output.ts';
import { Scratch } from '../scratch.ts';
import { type SiteEntry, writeSite } from '../site.ts';
import { type Exported, type ExportedCopy, summaryOf } from '../source.ts';
import { illustrationFrom } from './illustration.ts';
import { type ZimEntry, ZimWriter } from './zim-writer.ts';

const PNG = 'image/png';
/** Kiwix's limits, in characters. */
const LONGEST = { title: 30, description: 80 };
const LIVE_OR_EMPTY_SOURCE = /(?<=\s)src(?=\s*=\s*(?:["']?(?:https?:)?\/\/|""|''))/gi;
const EMPTY_LINK = /(?<=\shref=)(?:""|'')/gi;
const MAY_NEED_MENDING = /(?:src|href)=(?:""|'')|src\s*=\s*["']?(?:https?:)?\/\/|&lt;[^<>]{0,200} (?:src|href)=/;
/** A script or style, a tag, or an attribute in a code sample, which Kiwix's checker would take for a link. */
const PART = /<(script|style|xmp)\b[^<>]*>.*?(?:<\/\1|$)|<[a-z][^<>]*>| (?:src|href)=/gis;

/** Markup inside a script stands in a string, where an escape means the same. */
const TAG_IN_SCRIPT = /(?<=<(?:script|img|a|link|iframe)(?: [^<>\n]{0,200})? (?:src|href))=/g;

function mended(part: string): string {
  if (part.startsWith(' ')) return part.replace('=', '&#61;');
  const end = part.indexOf('>');
  const [tag, content] = [part.slice(0, end), part.slice(end)];
  const isCode = /^<script/i.test(tag) && !/type=["']?text\/(?!javascript)/i.test(tag);
  const opening = tag.replace(LIVE_OR_EMPTY_SOURCE, 'data-live').replace(EMPTY_LINK, '"#"');
  return opening + (isCode ? content.replace(TAG_IN_SCRIPT, '\\u003d') : content);
}

function shortened(text: string, most: number): string {
  const characters = [...text];
  return characters.length <= most
    ? text
    : `${characters
        .slice(0, most - 1)
        .join('')
        .trimEnd()}…`;
}

/** A ZIM file depends on nothing outside it, holds no empty file or link, and has its pages in UTF-8. */
function selfContained(type: string, bytes: Buffer): Buffer {
  if (bytes.length === 0 && isTextType(type)) return Buffer.from('\n');
  if (!isPageType(type)) return bytes;
  // The mark overrules the encoding that the page declares.
  const page = isUtf8(bytes) ? bytes : Buffer.from(`\ufeff${decoded(bytes)}`);
  const markup = page.toString('latin1');
  return MAY_NEED_MENDING.test(markup) ? Buffer.from(markup.replace(PART, mended), 'latin1') : page;
}

function metadataOf(source: ExportedCopy, counts: Map<string, number>): Record<string, string> {
  const { title, start, date } = summaryOf(source);
  const { host, pathname } = new URL(start?.url ?? 'http://site');
  const place = host + pathname.replace(/\/$/, '');
  const [language = 'en'] = languageOf(source).split('-');
  const threeLetters = Object.keys(iso6393To1).find((code) => iso6393To1[code] === language);
  return {
    Name: `${place.replace(/[^a-z\d.]+/gi, '-')}_${language}`,
    Title: shortened(title, LONGEST.title),
    Description: shortened(`Offline copy of ${place}`, LONGEST.description),
    Language: threeLetters ?? (language.length === 3 ? language : 'und'),
    Creator: host,
    Publisher: 'Sitefold',
    Scraper: `Sitefold ${version}`,
    Date: date.toISOString().slice(0, 10),
    ...(start && { Source: start.url }),
    Tags: '_category:other;_ftindex:no',
    Counter: [...counts].map(([type, count]) => `${type}=${count}`).join(';'),
  };
}

function iconOf({ store, files }: ExportedCopy): Buffer | undefined {
  const linked = store.addresses.byId(store.meta.get('entry')?.icon);
  const row = linked && store.addresses.destination(linked);
  return row?.path ? files.open(row as SavedRow)?.bytes : undefined;
}

export async function writeZim(source: ExportedCopy, draft: string): Promise<Exported> {
  const types = new Set([UNKNOWN_BINARY, HTML, CSS, JAVASCRIPT, JSON_TYPE, PLAIN_TEXT, PNG]);
  for (const { type } of source.store.files.all()) if (type) types.add(type);
  const start = summaryOf(source).start?.path;
  const counts = new Map<string, number>();
  let main = 'Cindex.html';

  function content({ name, type, title, compress }: SiteEntry): ZimEntry {
    counts.set(type, (counts.get(type) ?? 0) + 1);
    if (name === start && isPageType(type)) main = `C${name}`;
    return { key: `C${name}`, type, title, compress };
  }

  const bytes = await Scratch.lend((scratch) =>
    Output.to(draft, async (output) => {
      const zim = new ZimWriter(output, scratch, types);
      await writeSite(source, {
        add: (entry, file) => zim.add(content(entry), selfContained(entry.type, file)),
        addStream: (entry, size, chunks) => zim.addStream(content(entry), size, chunks),
      });
      for (const [name, value] of Object.entries(metadataOf(source, counts))) {
        await zim.add({ key: `M${name}`, type: PLAIN_TEXT, compress: true }, Buffer.from(value));
      }
      await zim.add({ key: 'MIllustration_48x48@1', type: PNG, compress: false }, illustrationFrom(iconOf(source)));
      await zim.finish(draft, main);
    }),
  );
  return { files: counts.values().reduce((sum, count) => sum + count, 0), bytes };
}
