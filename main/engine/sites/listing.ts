import { percentDecoded } from '../../../app/rules/spelling.ts';
import type { Application } from './application.ts';
import { WHOLE_HOST } from './rule-makers.ts';

/** Apache, nginx and lighttpd write the first, and Python's server the second. */
const TITLE = /^(?:Index of|Directory listing for) (\/.*)/;
const SORTED = /^\?(?:C=[A-Z](?:[;&]O=[AD])?(?:[;&][FV]=\d)*|[NMSD]=[AD])$/;

/** Whether a page is a server's list of the folder that it is at. Behind a proxy, the server knows only the path's end. */
export function isListing(title: string | null, pathname: string): boolean {
  const folder = TITLE.exec(title ?? '')?.[1]?.replace(/\/?$/, '/');
  return folder !== undefined && [pathname, percentDecoded(pathname)].some((path) => path.endsWith(folder));
}

export const listing: Application = {
  id: 'listing',
  name: 'a directory listing',
  promise: 'Its files will keep their names, dates and bytes.',
  signs: { title: TITLE },
  locate: ({ title, url }) => (isListing(title, url.pathname) ? WHOLE_HOST : undefined),
  rules: [({ url }) => url.pathname.endsWith('/') && SORTED.test(url.search) && { kind: 'sort', page: url.pathname }],
};
