import type { LinkUse } from '../../../app/link-use.ts';
import { useOfName } from './asset-names.ts';
import { LIVE, type Role, roleOf } from './findings.ts';
import { wordSet } from './vocabulary.ts';

export const PAGE = roleOf('page');
export const IMAGE = roleOf('image');

const each = (tags: string, role: Role) => [...wordSet(tags)].map((tag) => [tag, role] as const);

export const SRC_ROLES = new Map([
  ...each('img image input amp-img', IMAGE),
  ...each('iframe frame', roleOf('frame')),
  ...each('video audio source bgsound', roleOf('media')),
  ...each('script', roleOf('script')),
  ...each('track', roleOf('asset')),
]);

/** For `href` and `xlink:href`. */
export const HREF_ROLES = new Map([
  ...each('a area', PAGE),
  ...each('image use feimage pattern lineargradient radialgradient filter textpath mpath', IMAGE),
  ...each('script', roleOf('script')),
]);

export const TAKES_BACKGROUND = wordSet('body table thead tbody tfoot tr td th');

const PRELOAD_USES = new Map<string, LinkUse>([
  ['style', 'style'],
  ['script', 'script'],
  ['worker', 'script'],
  ['image', 'image'],
  ['font', 'font'],
  ['audio', 'media'],
  ['video', 'media'],
  ['document', 'page'],
]);
const NAVIGATION = wordSet(`
  alternate next prev previous first last up top start home index contents toc chapter section appendix glossary
  help search author license copyright prerender`);

/** The role of a `<link>`. A hint to contact a host has none: a saved page should not do that. */
export function roleOfLink(rel: string, as: string, type: string, href: string): Role | undefined {
  const relations = rel.split(/\s+/);
  const has = (relation: string) => relations.includes(relation);
  // Switchers of themes also pick up `alternate-stylesheet`, and a bare `alternate` that is CSS.
  if (/style-?sheet\b/.test(rel) || (has('alternate') && type === 'text/css')) return roleOf('style');
  if (/icon\b|\bapple-touch-startup-image\b|\bimage_src\b/.test(rel)) return IMAGE;
  if (has('manifest')) return roleOf('manifest');
  if (has('modulepreload')) return roleOf('script');
  if (has('preload')) return roleOf(PRELOAD_USES.get(as) ?? 'asset');
  if (has('prefetch')) return roleOf(PRELOAD_USES.get(as) ?? useOfName(href) ?? 'page');
  if (has('preconnect') || has('dns-prefetch')) return undefined;
  // Blogs announce a JSON and an oEmbed twin of every page, which no reader opens.
  return relations.some((relation) => NAVIGATION.has(relation)) && !/json|oembed/.test(type) ? PAGE : LIVE;
}

/** `<object>` and `<embed>` show a picture, a film or a whole page. */
export const roleOfEmbedded = (address: string): Role => roleOf(useOfName(address) ?? 'frame');

/** A GET form that leads to a static page, like the search of a manual, is answered by that page's scripts. */
export const roleOfAction = (method: string, address: string): Role =>
  method === 'get' && /^[^?#]*\.html?(#|$)/i.test(address) ? PAGE : LIVE;
