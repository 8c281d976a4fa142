import { escapeUTF8 } from 'entities/escape';
import { liveAddress } from '../../../app/hash-routes.ts';
import type { Place } from '../../../app/reader.ts';
import { READER_PREFIX } from '../../../app/reader-paths.ts';
import { XHTML } from '../../../app/rules/type-names.ts';

export const GUIDE_PATH = `${READER_PREFIX}guide.js`;
/** Asks for a file itself, rather than for the page that shows it. */
export const BARE_QUERY = '?@bare';

/** What the guide is told about the page that it runs in. */
export interface Briefing {
  place: Place;
  hasImportMap?: boolean;
}

const XHTML_PROLOGUE = /<html\b[^>]*>/;

function guideTag(briefing: Briefing): string {
  return `<script src="${GUIDE_PATH}" data-briefing="${encodeURIComponent(JSON.stringify(briefing))}"></script>`;
}

/** Ahead of the byte order mark or the doctype, the guide would change how the page is read. */
function htmlPrologueLength(text: string): number {
  const part = /\ufeff|\xef\xbb\xbf|[\t\n\f\r ]+|<!--[\s\S]*?-->|<(?:\?|!doctype)[^>]*>/iy;
  let length = 0;
  while (part.test(text)) length = part.lastIndex;
  return length;
}

/** A page's bytes with the guide as its first script. Every other byte stays, whatever the charset. */
export function withGuide(page: Buffer, type: string, place: Place): Buffer {
  const mark = page.toString('hex', 0, 2);
  const encoding = mark === 'fffe' || mark === 'feff' ? 'utf16le' : 'latin1';
  const text = (mark === 'feff' ? Buffer.from(page.subarray(0, page.length & ~1)).swap16() : page).toString(encoding);
  const prologue = type === XHTML ? XHTML_PROLOGUE.exec(text) : undefined;
  const at = prologue ? prologue.index + prologue[0].length : htmlPrologueLength(text);
  const tag = guideTag({ place, hasImportMap: text.includes('importmap') });
  return Buffer.from(text.slice(0, at) + tag + text.slice(at), encoding);
}

export const notice = (place: Place | undefined, body: string): string =>
  `<!doctype html><html lang="en"><meta charset="utf-8">${place ? guideTag({ place }) : ''}<title>Sitefold</title>
<style>:root{color-scheme:light dark;font:15px/1.5 system-ui,sans-serif}p{margin:1em;overflow-wrap:anywhere}</style>${body}`;

/** Leaves pictures, sound and text to the browser's own viewer, in a page that can say where it is. */
export const viewerPage = (place: Place, href: string): string =>
  notice(
    place,
    `<iframe title="The file" src="${escapeUTF8(href + BARE_QUERY)}"
style="position:fixed;inset:0;width:100%;height:100%;border:0;background:Canvas"></iframe>`,
  );

/** In the reader the window covers these with its own words and buttons, but a frame within a page shows them. */
export const unshownPage = (place: Place): string => notice(place, '<p>This file cannot be shown here.');
export const missingPage = (place: Place): string => notice(place, '<p>This page is not in the copy.');

/** Outside the reader, there is no window to offer the original. */
export function missingPageWithLink(url: string | undefined): string {
  const live = url && escapeUTF8(liveAddress(url));
  return notice(undefined, `<p>This page is not in the copy.${live ? `<p><a href="${live}">${live}</a>` : ''}`);
}
