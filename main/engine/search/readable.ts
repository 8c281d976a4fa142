import { percentDecoded } from '../../../app/rules/spelling.ts';
import { HTML, XHTML } from '../../../app/rules/type-names.ts';
import type { AddressRow } from '../store/rows.ts';
import { SAVED } from '../verify/saved-file.ts';

/** What a reader may look for: pages, and the downloads that they link to. */
export const READABLE = `${SAVED} AND (type IN ('${HTML}', '${XHTML}') OR use = 'page')`;

/** Changes whenever a file's text or name may have. The checksum covers pages that scripts build. */
export const STAMP = "concat_ws(' ', content, checksum, path)";

/** A page's title, or else the end of its address. */
export function titleOf({ title, url, fileName }: Pick<AddressRow, 'title' | 'url' | 'fileName'>): string {
  return title || fileName || percentDecoded(/[^/]+(?=\/*$)/.exec(url.replace(/\?.*/, ''))?.[0] ?? url);
}
