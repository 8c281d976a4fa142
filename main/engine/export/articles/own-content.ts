import { type AnyNode, type Element, isTag, isText, type Text } from 'domhandler';
import { findAll } from 'domutils';
import type { Template } from '../../compare/own-text.ts';
import { BLOCKS } from '../../links/visible.ts';
import { wordSet } from '../../links/vocabulary.ts';

const UNREAD = wordSet('head script style template noscript input select textarea datalist dialog canvas map');
/** What HTML and ARIA set apart from a page's content. */
const MENUS = wordSet('nav navigation search menu menubar');
const MARGINS = wordSet('header footer aside banner contentinfo complementary form');
/** Cells and lines repeat from page to page, and still belong where they stand. */
const KEPT_WHOLE = wordSet('pre dl figure blockquote');
/** The buttons that generators put beside code and headings. */
const CONTROL = /(?:^|\s)(?:copybutton|mw-editsection|skip-link)(?:\s|$)/;
const HEADING = /^h[1-6]$/;

/** Characters of text, of which `own` are not the template's, and `prose` are the page's own and in no link. */
interface Weight {
  all: number;
  own: number;
  linked: number;
  prose: number;
  hasPicture: boolean;
  hasTitle: boolean;
}

const roleOf = ({ name, attribs }: Element): string => attribs.role?.trim().toLowerCase() || name;

/** A tab that is not chosen holds content all the same. */
export function isUnread(element: Element): boolean {
  const { hidden, style = '' } = element.attribs;
  if (UNREAD.has(element.name) || CONTROL.test(element.attribs.class ?? '')) return true;
  const isHidden = (hidden !== undefined && hidden !== 'until-found') || /display\s*:\s*none/i.test(style);
  return isHidden && roleOf(element) !== 'tabpanel' && element.name !== 'body';
}

/** The text nodes of the blocks that the site's other pages have too. */
function sharedTexts(body: Element, template: Template): Set<Text> {
  const shared = new Set<Text>();
  let block: Text[] = [];
  function endBlock(): void {
    const text = block
      .map(({ data }) => data)
      .join('')
      .replace(/\s+/g, ' ')
      .trim();
    if (text && template.has(text)) for (const node of block) shared.add(node);
    block = [];
  }
  function visit(node: AnyNode): void {
    if (isText(node)) block.push(node);
    if (!isTag(node) || node.name === 'script' || node.name === 'style' || node.name === 'noscript') return;
    if (BLOCKS.has(node.name)) endBlock();
    node.children.forEach(visit);
    if (BLOCKS.has(node.name)) endBlock();
  }
  visit(body);
  return shared;
}

function weigh(body: Element, shared: Set<Text>): Map<Element, Weight> {
  const weights = new Map<Element, Weight>();
  function visit(element: Element, inLink: boolean, inTitle: boolean): Weight {
    const weight = { all: 0, own: 0, linked: 0, prose: 0, hasPicture: element.name === 'img', hasTitle: false };
    weights.set(element, weight);
    for (const child of element.children) {
      if (isText(child)) {
        const size = child.data.trim().length;
        // A page's title often stands in every page's menu too.
        const isTitle = inTitle && !inLink && size > 0;
        const own = isTitle || !shared.has(child) ? size : 0;
        weight.all += size;
        weight.own += own;
        weight.linked += inLink ? size : 0;
        weight.prose += inLink ? 0 : own;
        weight.hasTitle ||= isTitle;
      } else if (isTag(child) && !isUnread(child)) {
        const inner = visit(
          child,
          inLink || (child.name === 'a' && 'href' in child.attribs),
          inTitle || child.name === 'h1',
        );
        for (const part of ['all', 'own', 'linked', 'prose'] as const) weight[part] += inner[part];
        weight.hasPicture ||= inner.hasPicture;
        weight.hasTitle ||= inner.hasTitle;
      }
    }
    return weight;
  }
  visit(body, false, false);
  return weights;
}

/** The elements of a page that are the site's and not its own: menus, sidebars, headers and footers. */
export function furnitureOf(body: Element, template: Template): Set<Element> {
  const weights = weigh(body, sharedTexts(body, template));
  const total = weights.get(body) as Weight;
  const main = findAll((element) => roleOf(element) === 'main' && !!weights.get(element)?.all, body.children)[0];
  const aroundMain = new Set<AnyNode>();
  for (let node: AnyNode | null | undefined = main; node; node = node.parent) aroundMain.add(node);
  const furniture = new Set<Element>();
  let ownBefore = 0;

  function isFurniture(
    element: Element,
    { all, own, linked, prose, hasPicture, hasTitle }: Weight,
    isInside: boolean,
  ): boolean {
    const role = roleOf(element);
    // A page that is a table of contents, or one big form, has little else.
    if (aroundMain.has(element) || (own > total.own / 2 && !(main && !isInside))) return false;
    if (isInside)
      return (MENUS.has(role) && own <= all / 2) || ((role === 'form' || role === 'footer') && own <= all / 10);
    if (MENUS.has(role)) return true;
    if (hasTitle && !main) return false;
    if (MARGINS.has(role)) return prose < total.prose / 4 || prose === 0;
    if (!BLOCKS.has(element.name) || HEADING.test(element.name)) return own === 0 && !!main;
    if (main) return prose === 0 || linked > all * 0.7;
    const isAtEdge = ownBefore === 0 || ownBefore === total.own;
    return own === 0 && all > 0 && (linked > all / 2 || (isAtEdge && !hasPicture));
  }

  function visit(element: Element, isInside: boolean): void {
    for (const child of element.children) {
      const weight = isTag(child) && weights.get(child);
      if (!weight) continue;
      const before = ownBefore;
      const isData = child.name === 'table' && child.children.some(hasHeaderCell);
      if (isFurniture(child, weight, isInside)) furniture.add(child);
      else if (!KEPT_WHOLE.has(child.name) && !isData && !isParagraph(child)) {
        visit(child, isInside || child === main || (!main && child.name === 'article'));
      }
      ownBefore = before + weight.own;
    }
  }
  const isParagraph = (element: Element): boolean =>
    !aroundMain.has(element) &&
    element.children.some((child) => isText(child) && child.data.trim() !== '') &&
    !element.children.some((child) => isTag(child) && BLOCKS.has(child.name) && child.name !== 'br');

  // A copy of one page, or a page with no text of its own, is kept whole.
  if (total.own > 0) visit(body, false);
  return furniture;
}

const hasHeaderCell = (node: AnyNode): boolean =>
  isTag(node) && node.name !== 'td' && (node.name === 'th' || node.children.some(hasHeaderCell));
