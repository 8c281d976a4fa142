import { existsSync, readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { escapeUTF8 as escapeHtml } from 'entities/escape';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { hrefBetween } from './names.ts';
import type { Mirror } from './staging.ts';

const ENTRY_PAGE = 'index.html';
const MOST_LISTED = 1000;

/** The saved start pages or, where none was saved (a job for PDFs alone), the first files. */
function firstFiles(store: Store): AddressRow[] {
  const starts = Iterator.from(store.addresses.starts())
    .filter(({ referrer }) => referrer === null)
    .take(MOST_LISTED)
    .map((row) => store.addresses.destination(row))
    .filter((row) => row.path !== null)
    .toArray();
  if (starts.length > 0) return [...new Map(starts.map((row) => [row.id, row])).values()];
  return store.files.byName(MOST_LISTED);
}

function entryPage(files: AddressRow[]): string {
  const [first] = files as [AddressRow];
  const href = (row: AddressRow): string => escapeHtml(hrefBetween(ENTRY_PAGE, row.path as string));
  const forwards = files.length === 1 && first.type === 'text/html';
  const title = escapeHtml((forwards && first.title) || new URL(first.key).host);
  return `<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
${forwards ? `<meta http-equiv="refresh" content="0; url=${href(first)}">\n` : ''}<title>${title}</title>
<style>:root { color-scheme: light dark; font: 16px/1.7 system-ui, sans-serif } body { max-width: 44rem; margin: 3rem auto; padding: 0 1rem }</style>
<h1>${title}</h1>
<ul>
${files.map((row) => `<li><a href="${href(row)}">${escapeHtml(row.title || (row.path as string))}</a></li>`).join('\n')}
</ul>
`;
}

/** Writes the page at the top of the folder, which leads into the copy wherever the folder is moved. */
export function writeEntryPage({ store, staging }: Mirror, icon = store.meta.get('entry')?.icon ?? null): void {
  const files = firstFiles(store);
  const [first] = files;
  if (!first) return;
  const html = Buffer.from(entryPage(files));
  store.meta.set('entry', {
    path: first.path as string,
    title: first.title,
    icon,
    bytes: html.length,
    checksum: crc32(html),
  });
  const place = staging.locate(ENTRY_PAGE);
  if (!existsSync(place) || !readFileSync(place).equals(html)) staging.write(html, ENTRY_PAGE);
}
