import { existsSync, readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { escapeUTF8 as escapeHtml } from 'entities/escape';
import { liveAddress } from '../../../app/hash-routes.ts';
import { SCHEME } from '../../../app/rules/hosts.ts';
import { formatCount } from '../../../app/wording.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { hrefBetween } from './names.ts';
import type { Mirror } from './staging.ts';

const ENTRY_PAGE = 'index.html';
/** About what a browser opens without a wait. */
const MOST_LISTED = 50_000;

/** The saved start pages or, where none was saved (a job for PDFs alone), the files. */
function firstFiles(store: Store): { files: AddressRow[]; count: number } {
  const starts = new Map<number, AddressRow>();
  const ids = new Set<number>();
  for (const start of store.addresses.starts()) {
    const row = start.referrer === null ? store.addresses.destination(start) : undefined;
    if (row?.path && ids.add(row.id).size <= MOST_LISTED) starts.set(row.id, row);
  }
  if (ids.size > 0) return { files: [...starts.values()], count: ids.size };
  return { files: store.files.byName(MOST_LISTED), count: store.ledger.counts().saved };
}

function entryPage(files: AddressRow[], count: number): string {
  const [first] = files as [AddressRow];
  const href = (row: AddressRow): string => escapeHtml(hrefBetween(ENTRY_PAGE, row.path as string));
  const forwards = files.length === 1 && first.type === 'text/html';
  const title = escapeHtml((forwards && first.title) || new URL(first.key).host);
  // Titles repeat, so each has its address.
  const item = (row: AddressRow): string =>
    `<li><a href="${href(row)}">${escapeHtml(row.title || (row.path as string))}</a>${forwards ? '' : ` <small>${escapeHtml(liveAddress(row.url).replace(SCHEME, ''))}</small>`}</li>`;
  const rest = count - files.length;
  return `<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
${forwards ? `<meta http-equiv="refresh" content="0; url=${href(first)}">\n` : ''}<title>${title}</title>
<style>:root { color-scheme: light dark; font: 16px/1.7 system-ui, sans-serif } body { max-width: 44rem; margin: 3rem auto; padding: 0 1rem } small { display: block; margin-bottom: .6rem; opacity: .75; line-height: 1.2; overflow-wrap: anywhere }</style>
<h1>${title}</h1>
<ul>
${files.map(item).join('\n')}
</ul>
${rest > 0 ? `<p>${formatCount(rest)} more are in this folder, and Sitefold lists them under Saved.</p>\n` : ''}`;
}

/** Writes the page at the top of the folder, which leads into the copy wherever the folder is moved. */
export function writeEntryPage({ store, staging }: Mirror, icon = store.meta.get('entry')?.icon ?? null): void {
  const { files, count } = firstFiles(store);
  const [first] = files;
  if (!first) return;
  const html = Buffer.from(entryPage(files, count));
  staging.settle(ENTRY_PAGE);
  const place = staging.locate(ENTRY_PAGE);
  const present = existsSync(place) ? readFileSync(place) : Buffer.alloc(0);
  const isOwn =
    crc32(present) === store.meta.get('entry')?.checksum ||
    html.subarray(0, present.length).equals(present) ||
    present.every((byte) => byte === 0);
  // A page that the user put there stays, and is not checked.
  const written = isOwn ? { bytes: html.length, checksum: crc32(html) } : { bytes: 0, checksum: 0 };
  store.meta.set('entry', {
    path: first.path as string,
    title: first.title,
    icon,
    isList: files.length > 1,
    ...written,
  });
  if (isOwn && !present.equals(html)) staging.write(html, ENTRY_PAGE);
}
