import { type AnyNode, isTag, isText, type Element as Tag } from 'domhandler';
import { findAll, findOne, textContent } from 'domutils';
import type { Element } from 'hast';
import { serializeOuter } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { BLOCKS } from '../../links/visible.ts';
import { wordSet } from '../../links/vocabulary.ts';
import { pictureSources } from '../dom.ts';
import { isUnread } from './own-content.ts';
import { element, elementsIn, isNamed, type Node, type Target, text, textOf } from './tree.ts';

const STYLED = wordSet('b strong i em code kbd samp var sub sup u s del mark small q cite');
const RENAMED: Record<string, string> = {
  tt: 'code',
  strike: 's',
  del: 's',
  dfn: 'em',
  xmp: 'pre',
  listing: 'pre',
  menu: 'ul',
  dir: 'ul',
};
const OTHER_BLOCKS = wordSet('center hgroup search xmp listing dir');
const EMBEDDED = wordSet('iframe frame video audio embed object');
const PERMALINK = /^[\s¶#§🔗\u200b]*$/u;
const CODE_LANGUAGE =
  /(?:^|\s)(?:language|lang|highlight(?:-source|-lang)?|brush:)[- ](?!default|none|wrap|ltr|rtl)([\w+#]+)/;
/** A drawing with fewer parts is an icon. */
const SMALLEST_DRAWING = 6;

/** Where an address in the page leads: to a saved file, to the web, or nowhere. */
export type Resolve = (href: string) => Target | string | undefined;

interface Context {
  /** Only text and inline elements may stand here. */
  isInline?: boolean;
  inLink?: boolean;
  inCode?: boolean;
}

const isBlock = ({ name }: Tag): boolean =>
  (BLOCKS.has(name) && name !== 'br' && name !== 'label') || OTHER_BLOCKS.has(name);
const isBlank = (node: Node): boolean => node.type === 'text' && node.value.trim() === '';
const childTags = (tag: Tag, ...names: string[]): Tag[] =>
  tag.children.filter(isTag).filter(({ name }) => names.includes(name));
const wholeNumber = (value = ''): number | undefined =>
  /^[1-9]\d{0,2}$/.test(value.trim()) ? Number(value) : undefined;

/** An id that XML and addresses both take as it is. */
export const anchorName = (id: string): string =>
  id.replace(/^[^a-z]|[^a-z\d.-]/gi, (character) => `_${character.charCodeAt(0).toString(16)}_`);

/** Reduces any HTML to a few elements, nested as the standard allows, which e-readers and Markdown need. */
export class Simplifier {
  readonly #anchors = new Set<string>();
  readonly #furniture: Set<Tag>;
  readonly #resolve: Resolve;
  readonly #holdsBlock = new Map<Tag, boolean>();

  constructor(furniture: Set<Tag>, resolve: Resolve) {
    this.#furniture = furniture;
    this.#resolve = resolve;
  }

  childrenOf(tag: Tag, context: Context = {}): Node[] {
    return tag.children.flatMap((child) => this.#node(child, context));
  }

  #node(node: AnyNode, context: Context): Node[] {
    if (isText(node)) return [text(context.inCode ? node.data : node.data.replace(/[ \t\r\n\f]+/g, ' '))];
    if (!isTag(node) || isUnread(node) || this.#furniture.has(node)) return [];
    const anchors = [node.attribs.id, node.name === 'a' ? node.attribs.name : undefined].flatMap((id) =>
      this.#anchor(id),
    );
    const nodes = this.#element(node, context);
    // Lists and tables take no other children than their items.
    const [first] = nodes;
    if (!isNamed(first, 'li', 'dt', 'dd', 'td', 'th', 'h1', 'h2', 'h3', 'h4', 'h5', 'h6'))
      return [...anchors, ...nodes];
    first.children.unshift(...anchors);
    return nodes;
  }

  #anchor(id: string | undefined): Node[] {
    const name = id && anchorName(id);
    if (!name || this.#anchors.has(name)) return [];
    this.#anchors.add(name);
    return [element('span', [], { id: name })];
  }

  #element(tag: Tag, context: Context): Node[] {
    const name = Object.hasOwn(RENAMED, tag.name) ? (RENAMED[tag.name] as string) : tag.name;
    if (name === 'br') return [context.inCode ? text('\n') : element('br')];
    if (name === 'img') return this.#picture(tag);
    if (name === 'svg') return drawingOf(tag);
    if (name === 'math') return [element('code', [text(formulaOf(tag))])];
    if (name === 'a') return this.#link(tag, context);
    if (name === 'button') return this.#holdsWords(tag) ? this.childrenOf(tag, context) : [];
    if (EMBEDDED.has(name)) return this.#embedded(tag, context);
    if (isBlock(tag)) return context.isInline ? this.#line(tag, context) : this.#block(tag, name, context);
    if (!STYLED.has(name) || context.inCode || (!context.isInline && this.#hasBlock(tag)))
      return this.childrenOf(tag, context);
    const children = this.childrenOf(tag, { ...context, isInline: true });
    return children.length > 0 ? [element(name, children)] : [];
  }

  /** The button of an accordion holds its heading. */
  #holdsWords({ parent, attribs }: Tag): boolean {
    return 'aria-expanded' in attribs && !!parent && isTag(parent) && /^(?:h\d|dt)$/.test(parent.name);
  }

  /** A block where none may stand becomes a line. */
  #line(tag: Tag, context: Context): Node[] {
    const children = this.childrenOf(tag, context);
    const last = children.at(-1);
    if (context.inCode) return !last || textOf(last).endsWith('\n') ? children : [...children, text('\n')];
    const isLast = !tag.next || (isText(tag.next) && !tag.next.next && !tag.next.data.trim());
    return isLast || !last || isNamed(last, 'br') ? children : [...children, element('br')];
  }

  #block(tag: Tag, name: string, context: Context): Node[] {
    const parent = tag.parent as Tag;
    if (name === 'hr') return [element('hr')];
    if (name === 'table') return this.#table(tag, context);
    if (name === 'pre') {
      const code = this.childrenOf(tag, { ...context, isInline: true, inCode: true });
      return [element('pre', [element('code', code, { className: codeLanguageOf(tag) })])];
    }
    if (name === 'ul' || name === 'ol') {
      const items = grouped(this.childrenOf(tag, context), ['li'], 'li');
      return items.length > 0
        ? [element(name, items, { start: name === 'ol' ? wholeNumber(tag.attribs.start) : undefined })]
        : [];
    }
    if (name === 'dl') return definitionsOf(this.childrenOf(tag, context));
    if (name === 'div' && parent.name === 'dl') return this.childrenOf(tag, context);
    const inDefinitions = parent.name === 'dl' || (parent.name === 'div' && (parent.parent as Tag).name === 'dl');
    const isItem = name === 'li' ? /^(?:ul|ol|menu|dir)$/.test(parent.name) : /^d[td]$/.test(name) && inDefinitions;
    const isLine = /^h[1-6]$/.test(name) || (name === 'dt' && isItem) || (name === 'p' && !this.#hasBlock(tag));
    const children = this.childrenOf(tag, { ...context, isInline: isLine });
    if (children.every(isBlank)) return [];
    const dir = /^(?:rtl|ltr)$/.test(tag.attribs.dir ?? '') ? tag.attribs.dir : undefined;
    return [element(isLine || isItem || name === 'blockquote' ? name : 'div', children, { dir })];
  }

  #table(tag: Tag, context: Context): Node[] {
    const rows = childTags(tag, 'thead', 'tbody', 'tfoot')
      .flatMap((group) => childTags(group, 'tr'))
      .filter((row) => !this.#furniture.has(row) && !isUnread(row))
      .map((row) => ({ row, cells: childTags(row, 'td', 'th') }))
      .filter(({ cells }) => cells.length > 0);
    const caption = childTags(tag, 'caption').flatMap((each) => this.#node(each, context));
    const hasHeaders = rows.some(({ cells }) => cells.some(({ name }) => name === 'th'));
    const holdsLayout = (): boolean => !!findOne(({ name }) => /^(?:table|h[12])$/.test(name), tag.children);
    const isLayout = tag.attribs.role === 'presentation' || (!hasHeaders && (rows.length <= 1 || holdsLayout()));
    if (isLayout || rows.length === 0) {
      const cells = rows
        .flatMap((each) => each.cells)
        .filter((cell) => !/\b(?:linenos|gutter)\b/.test(cell.attribs.class ?? ''));
      return [...caption, ...cells.flatMap((cell) => this.#node(cell, context))];
    }
    const cellOf = (cell: Tag, row: Tag): Node => {
      const [colSpan, rowSpan] = [cell.attribs.colspan, cell.attribs.rowspan].map((span) => wholeNumber(span));
      const anchors = [row, cell].flatMap(({ attribs }) => this.#anchor(attribs.id));
      const children = this.childrenOf(cell, { ...context, isInline: cell.name === 'th' });
      return element(cell.name, [...anchors, ...children], { colSpan, rowSpan });
    };
    const body = rows.map(({ row, cells }) =>
      element(
        'tr',
        cells.map((cell) => cellOf(cell, row)),
      ),
    );
    return [...caption, element('table', [element('tbody', body)])];
  }

  #link(tag: Tag, context: Context): Node[] {
    const href = tag.attribs.href?.trim();
    const isPermalink =
      href?.includes('#') && PERMALINK.test(textContent(tag)) && !findOne(({ name }) => name === 'img', tag.children);
    if (isPermalink) return [];
    const to = href === undefined || context.inLink ? undefined : this.#resolve(href);
    if (!to) return this.childrenOf(tag, context);
    const holdsBlocks = !context.isInline && this.#hasBlock(tag);
    const children = this.childrenOf(tag, { ...context, inLink: true, isInline: !holdsBlocks });
    if (!holdsBlocks) return children.every(isBlank) ? children : [leadingTo(to, element('a', children))];
    // A card that is one link: each of its lines becomes one.
    const linked = (node: Node): Node => {
      if (isBlank(node)) return node;
      if (node.type !== 'element' || node.tagName === 'img') return leadingTo(to, element('a', [node]));
      return { ...node, children: node.children.map(linked) };
    };
    return children.map(linked);
  }

  #picture(tag: Tag): Node[] {
    const { alt = '', width, height } = tag.attribs;
    if (width === '1' && height === '1') return [];
    const places = pictureSources(tag).map((src) => (src.startsWith('data:image/') ? src : this.#resolve(src)));
    const to = places.find((place) => typeof place === 'object') ?? places.find(Boolean);
    return [to ? leadingTo(to, element('img', [], { alt })) : text(alt)];
  }

  /** What cannot be shown in a book is linked to. */
  #embedded(tag: Tag, context: Context): Node[] {
    const src = tag.attribs.src ?? tag.attribs.data ?? childTags(tag, 'source')[0]?.attribs.src;
    const to = src && !context.inLink ? this.#resolve(src) : undefined;
    const label =
      tag.attribs.title ||
      src
        ?.replace(/[?#].*/s, '')
        .split('/')
        .findLast(Boolean) ||
      tag.name;
    return to ? [leadingTo(to, element('a', [text(label)])), text(' ')] : [];
  }

  #hasBlock(tag: Tag): boolean {
    let has = this.#holdsBlock.get(tag);
    if (has === undefined) {
      has = tag.children.some((child) => isTag(child) && (isBlock(child) || this.#hasBlock(child)));
      this.#holdsBlock.set(tag, has);
    }
    return has;
  }
}

function leadingTo(to: Target | string, node: Element): Element {
  if (typeof to === 'object') return { ...node, data: { target: { ...to } } };
  node.properties[node.tagName === 'a' ? 'href' : 'src'] = to;
  return node;
}

/** Keeps the elements that are `allowed`, and moves whatever stands between them into the one before, or a new one. */
function grouped(nodes: Node[], allowed: string[], wrapper: string): Element[] {
  const items: Element[] = [];
  const anchors: Node[] = [];
  for (const node of nodes.filter((each) => !isBlank(each))) {
    const last = items.at(-1);
    if (isNamed(node, 'span')) anchors.push(node);
    else if (isNamed(node, ...allowed)) items.push(node);
    else if (last?.tagName === wrapper) last.children.push(node);
    else items.push(element(wrapper, [node]));
    if (items.at(-1) !== last) items.at(-1)?.children.unshift(...anchors.splice(0));
  }
  items.at(-1)?.children.push(...anchors);
  return items;
}

/** A definition list opens with a term, and ends with a definition. */
function definitionsOf(nodes: Node[]): Node[] {
  const items = grouped(nodes, ['dt', 'dd'], 'dd');
  if (!items.some(({ tagName }) => tagName === 'dt'))
    return items.map(({ children }) => element('blockquote', children));
  if (items[0]?.tagName === 'dd') items.unshift(element('dt'));
  if (items.at(-1)?.tagName === 'dt') items.push(element('dd'));
  return [element('dl', items)];
}

function codeLanguageOf(pre: Tag): string[] | undefined {
  const near = [childTags(pre, 'code')[0], pre, pre.parent, pre.parent?.parent].filter(
    (tag) => tag && isTag(tag),
  ) as Tag[];
  const names = near.map(
    ({ attribs }) => attribs['data-lang'] ?? attribs['data-language'] ?? CODE_LANGUAGE.exec(attribs.class ?? '')?.[1],
  );
  const name = names.find((each) => /^[\w+#-]+$/.test(each ?? ''));
  return name ? [`language-${name}`] : undefined;
}

function formulaOf(math: Tag): string {
  const written = findOne(({ name }) => name === 'annotation', math.children);
  return math.attribs.alttext ?? textContent(written ?? math).trim();
}

function drawingOf(svg: Tag): Node[] {
  const parts = findAll(() => true, svg.children);
  if (
    svg.attribs['aria-hidden'] === 'true' ||
    parts.length < SMALLEST_DRAWING ||
    parts.some(({ name }) => name === 'symbol')
  )
    return [];
  const markup = serializeOuter(svg, { treeAdapter: adapter }).replaceAll('&nbsp;', '\u00a0');
  const spaces = { xmlns: 'http://www.w3.org/2000/svg', 'xmlns:xlink': 'http://www.w3.org/1999/xlink' };
  const lacking = Object.entries(spaces).filter(
    ([name]) => !markup.slice(0, markup.indexOf('>')).includes(` ${name}=`),
  );
  const whole = `<svg${lacking.map(([name, value]) => ` ${name}="${value}"`).join('')}${markup.slice('<svg'.length)}`;
  const src = `data:image/svg+xml;base64,${Buffer.from(whole).toString('base64')}`;
  return [element('img', [], { src, alt: svg.attribs['aria-label'] ?? '' })];
}

/** The ids that are left in simplified content. */
export const anchorsIn = (nodes: Node[]): string[] =>
  elementsIn(nodes).flatMap(({ properties: { id } }) => (id ? [String(id)] : []));
