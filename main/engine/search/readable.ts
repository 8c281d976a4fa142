import { percentDecoded } from '../../../app/rules/spelling.ts';
import { OWN_NAME } from '../mirror/names.ts';
import type { AddressRow } from '../store/rows.ts';

/** A page's title, or else the end of its address. */
export function titleOf({ title, url, fileName }: Pick<AddressRow, 'title' | 'url' | 'fileName'>): string {
  return (
    title ||
    (fileName !== OWN_NAME && fileName) ||
    percentDecoded(/[^/]+(?=\/*$)/.exec(url.replace(/\?.*/, ''))?.[0] ?? url)
  );
}
