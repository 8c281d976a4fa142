/**
 * Addresses have no fragment, yet some sites keep their pages there: `/docs/#/guide`. Each such route gets an
 * address of its own, `/docs/?sitefold-route=/guide`, which is never sent to the site.
 */
export const ROUTE_KEY = 'sitefold-route';

/** Likewise for a query that is sent by POST, whose body it holds. */
export const POST_KEY = 'sitefold-post';
export const isOwnKey = (name: string): boolean => name === ROUTE_KEY || name === POST_KEY;

const ROUTED = new RegExp(`[?&]${ROUTE_KEY}=([^&#]*)$`);

export const hasRoute = (address: string): boolean => address.includes(ROUTE_KEY) && ROUTED.test(address);

/** The address of the document that holds the route: what is asked of the site. */
export const withoutRoute = <Text extends string>(address: Text): Text =>
  hasRoute(address) ? (address.replace(ROUTED, '') as Text) : address;

/** The address as a visitor's browser shows it. */
export function liveAddress(address: string): string {
  if (!hasRoute(address)) return address;
  const route = new URLSearchParams(`route=${ROUTED.exec(address)?.[1]}`).get('route');
  return `${withoutRoute(address)}#${route}`;
}

/** The inverse of `liveAddress`, or undefined if the fragment is no route. A `#place` within the route is kept. */
export function routeAddress(live: string): string | undefined {
  const [, document, route, place = ''] = /^([^#]*)#(\/[^#]*|![^#]+)(#.*)?$/.exec(live) ?? [];
  if (document === undefined || route === undefined) return undefined;
  if (route === '/' || route === '!/') return document + place;
  const value = encodeURIComponent(route).replaceAll('%2F', '/').replaceAll("'", '%27');
  return `${document}${document.includes('?') ? '&' : '?'}${ROUTE_KEY}=${value}${place}`;
}
