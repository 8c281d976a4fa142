import { extensionOf, isServerScript } from '../../../app/rules/file-types.ts';
import type { Learned } from '../../../app/rules/learned.ts';
import { partsOf } from '../../../app/rules/spelling.ts';
import type { UrlKey } from '../../../app/rules/url-key.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { isListing, listing } from './listing.ts';

export const hasListings = ({ installations }: Learned): boolean =>
  installations.some(({ application }) => application === listing.id);

/**
 * Whether an address is a file in a folder that the server lists. The nearest folder that has answered decides, since a
 * folder with a page of its own is a website. A script that the server runs gives a page, and not itself.
 */
export function isListedFile({ addresses }: Pick<Store, 'addresses'>, { key }: AddressRow, isPage: boolean): boolean {
  const { path, query } = partsOf(key);
  if (query || path.endsWith('/') || (isPage && isServerScript(extensionOf(path)))) return false;
  const top = key.length - path.length;
  for (let end = key.lastIndexOf('/'); end >= top; end = key.lastIndexOf('/', end - 1)) {
    const folder = addresses.leader(key.slice(0, end + 1) as UrlKey);
    if (folder && folder.state !== 'waiting') return isListing(folder.title, partsOf(folder.url).path);
  }
  return false;
}
