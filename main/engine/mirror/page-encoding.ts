import { isAscii, isUtf8 } from 'node:buffer';
import { CSS, JAVASCRIPT } from '../../../app/rules/type-names.ts';
import { charsetOf } from '../links/charset.ts';
import { charsetOf as headerCharset } from '../store/originals.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

/** The encoding of the page that led to a stylesheet or a script, in the rare cases where it decides how that reads. */
export function pageEncodingFor(
  store: Store,
  row: AddressRow,
  { bytes, charset, type }: { bytes: Uint8Array; charset?: string; type: string },
): string | undefined {
  const matters = type === CSS ? !charset && !isUtf8(bytes) : type === JAVASCRIPT && charset && !isAscii(bytes);
  if (!matters || (row.use !== 'style' && row.use !== 'script')) return undefined;
  const page = store.addresses.pageBehind(row);
  const original = page && store.captures.original(page.id);
  return original?.body && charsetOf(original.body, 'html', headerCharset(original.headers)).encoding;
}
