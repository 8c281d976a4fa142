import { isAscii, isUtf8 } from 'node:buffer';
import { CSS, HTML, JAVASCRIPT } from '../../../app/rules/type-names.ts';
import { charsetOf } from '../links/charset.ts';
import { charsetOf as headerCharset, readOriginal } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

/** Imports lie between a page and some of its stylesheets and scripts. */
const MOST_HOPS = 8;

/** The encoding of the page that led to a stylesheet or a script, in the rare cases where it decides how that reads. */
export function pageEncodingFor(
  store: Store,
  row: AddressRow,
  { bytes, charset, type }: { bytes: Uint8Array; charset?: string; type: string },
): string | undefined {
  const matters = type === CSS ? !charset && !isUtf8(bytes) : type === JAVASCRIPT && charset && !isAscii(bytes);
  if (!matters || (row.use !== 'style' && row.use !== 'script')) return undefined;
  let page = store.address(row.referrer ?? 0);
  for (let hop = 0; page && page.type !== HTML && hop < MOST_HOPS; hop++) page = store.address(page.referrer ?? 0);
  const original = page?.type === HTML ? readOriginal(store, page.id) : undefined;
  return original?.body && charsetOf(original.body, 'html', headerCharset(original.headers)).encoding;
}
