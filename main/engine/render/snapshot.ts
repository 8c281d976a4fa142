import { escapeAttribute, escapeText } from 'entities/escape';
import { routeAddress } from '../../../app/hash-routes.ts';
import type { Serialized } from './in-page/serialize.ts';

const scriptValue = (value: unknown): string => JSON.stringify(value).replaceAll('<', '\\u003c');

/** Styles such as `:not(:defined) { display: none }` would otherwise hide these elements for good. */
const defineElements = (names: string[]): string =>
  `for (const name of ${scriptValue(names)}) customElements.define(name, class extends HTMLElement {});`;

/** A link from an ordinary page keeps its `#/route`, and so arrives at the site's first route. */
const FOLLOW_ROUTE = `addEventListener('DOMContentLoaded', () => {
  const link = [...document.querySelectorAll('a[data-route]')].find((a) => a.dataset.route === location.hash);
  if (link) location.replace(link.href);
});`;

/** Gives each route link its route's address, and adds the only script that a snapshot holds. */
export function finishSnapshot(
  { html, routeLinks, definedElements }: Serialized,
  marker: string,
  shots: string[],
  onward?: string,
): string {
  const script = [
    definedElements.length > 0 ? defineElements(definedElements) : '',
    routeLinks.length > 0 ? FOLLOW_ROUTE : '',
  ].join('');
  // The page stays, and the place it would have sent the visitor to is still copied.
  const next = onward ? `<link rel="next" href="${escapeAttribute(onward)}">` : '';
  const attributesOf = (live: string): string => {
    const route = live.slice(live.indexOf('#'));
    const href = `href="${escapeAttribute(routeAddress(live) ?? live)}"`;
    return `${href} data-route="${escapeAttribute(route)}"`;
  };
  return html
    .replace(new RegExp(`href="${marker}(\\d+);"`, 'g'), (_, index) => attributesOf(routeLinks[Number(index)] ?? ''))
    .replace(
      new RegExp(`${marker}shot(\\d+);`, 'g'),
      (_, index) => `data:image/png;base64,${shots[Number(index)] ?? ''}`,
    )
    .replace(`<!--${marker}-->`, () => next + (script && `<script>${script}</script>`));
}

/** Stands for a page whose script only sends the visitor on. The crawl follows it like any other link. */
export function forwardingPage(live: string, from: string): string {
  const target = (new URL(live).origin === new URL(from).origin && routeAddress(live)) || live;
  const href = escapeAttribute(target);
  const head = `<meta charset="utf-8"><meta http-equiv="refresh" content="0; url=${href}">`;
  return `<!DOCTYPE html><html><head>${head}</head><body><a href="${href}">${escapeText(live)}</a></body></html>`;
}
