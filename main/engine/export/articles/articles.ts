import { type Document, isTag, type Element as Tag } from 'domhandler';
import { findAll } from 'domutils';
import type { Element } from 'hast';
import { Refusal } from '../../../../app/errors.ts';
import { liveAddress } from '../../../../app/hash-routes.ts';
import { percentDecoded } from '../../../../app/rules/spelling.ts';
import { isPageType } from '../../../../app/rules/type-names.ts';
import { blocksOf } from '../../compare/own-text.ts';
import { templatesOf } from '../../compare/templates.ts';
import { parentOf } from '../../mirror/names.ts';
import { titleOf } from '../../search/readable.ts';
import { answeredAt, type SavedRow } from '../../store/rows.ts';
import { languageTag, parsePage } from '../dom.ts';
import type { Scratch } from '../scratch.ts';
import type { ExportedCopy } from '../source.ts';
import { type Linking, readingOrder } from './order.ts';
import { furnitureOf } from './own-content.ts';
import { anchorName, anchorsIn, type Resolve, Simplifier } from './simplify.ts';
import { element, elementsIn, isNamed, type Node, text, textOf } from './tree.ts';

/** A page's own content. */
export interface Article {
  row: SavedRow;
  title: string;
  lang?: string;
  dir?: string;
  nodes: Node[];
}

/** A line in the table of contents. */
export interface Heading {
  id: number;
  path: string;
  title: string;
  depth: number;
}

/** What a format makes of the saved files that articles refer to. Without an address, a link stays live. */
export interface Placing {
  page(from: SavedRow, to: SavedRow): string;
  file(from: SavedRow, to: SavedRow, isPicture: boolean): Promise<string | undefined>;
}

/** Of a page's step, the share that reading it takes. Writing takes the rest. */
const READING = 0.5;
/** A page that lists so many others says more of their order than the site's menu does. */
const LINKS_IN_AN_INDEX = 5;

export const liveAddressOf = (row: SavedRow): string => liveAddress(answeredAt(row));

/** Every page's own content, kept on disk between reading and writing, since a link needs to know its target. */
export class Articles {
  readonly #source: ExportedCopy;
  readonly #scratch: Scratch;
  readonly #templateOf: ReturnType<typeof templatesOf>;

  private constructor(source: ExportedCopy, scratch: Scratch) {
    this.#source = source;
    this.#scratch = scratch;
    this.#templateOf = templatesOf(source.store);
    scratch.run('CREATE TABLE pages (id INTEGER PRIMARY KEY, title TEXT, linking TEXT)');
    scratch.run('CREATE TABLE contents (id INTEGER PRIMARY KEY, article TEXT)');
    for (const table of ['anchors', 'wanted']) {
      scratch.run(`CREATE TABLE ${table} (page INT, name TEXT, PRIMARY KEY (page, name)) WITHOUT ROWID`);
    }
  }

  static async of(source: ExportedCopy, scratch: Scratch): Promise<Articles> {
    const articles = new Articles(source, scratch);
    for (const row of source.store.files.all()) {
      const bytes = isPageType(row.type) ? source.files.open(row)?.bytes : undefined;
      if (bytes) articles.#add(row, bytes);
      await source.steps.take(bytes ? READING : 1);
    }
    return articles;
  }

  /** In reading order. A page stands below the index pages of its folders. */
  contents(): Heading[] {
    const { store } = this.#source;
    const about = (id: number) =>
      this.#scratch.row<[string, string]>('SELECT title, linking FROM pages WHERE id = ?', id);
    const linking = (id: number): Linking | undefined => JSON.parse(about(id)?.[1] ?? 'null') ?? undefined;
    const ids = Array.from(store.files.readable(), ({ id }) => id);
    const open: string[] = [];
    const order = readingOrder(ids, linking);
    if (order.length === 0)
      throw new Refusal('nothing-to-do', 'This copy holds no pages. Export it as a folder or a ZIP file.');
    return order.map((id, at) => {
      const { path } = linking(id) as Linking;
      while (open.length > 0 && !path.startsWith(open.at(-1) as string)) open.pop();
      const [depth, folder] = [open.length, `${parentOf(path)}/`];
      const isIndex = path === `${folder}index.html` && open.at(-1) !== folder;
      if (isIndex && at > 0 && folder.indexOf('/') < folder.length - 1) open.push(folder);
      return { id, path, title: about(id)?.[0] ?? '', depth };
    });
  }

  /** The article with its links and pictures pointed at their places, and only the anchors that something links to. */
  async finished(id: number, placing: Placing): Promise<Article> {
    const [json] = this.#scratch.row<[string]>('SELECT article FROM contents WHERE id = ?', id) as [string];
    const article: Article = { ...JSON.parse(json), row: this.#row(id) };
    for (const node of elementsIn(article.nodes)) if (node.data?.target) await this.#point(node, article.row, placing);
    const isWanted = (node: Node): boolean =>
      !isNamed(node, 'span') || this.#has('wanted', id, String(node.properties.id));
    const trimmed = (nodes: Node[]): Node[] =>
      nodes
        .filter(isWanted)
        .map((node) => (node.type === 'element' ? { ...node, children: trimmed(node.children) } : node));
    await this.#source.steps.take(1 - READING);
    return { ...article, nodes: trimmed(article.nodes) };
  }

  async #point(node: Element, from: SavedRow, placing: Placing): Promise<void> {
    const { id = 0, fragment } = node.data?.target ?? {};
    const [to, isPicture] = [this.#row(id), node.tagName === 'img'];
    if (!isPicture && this.#scratch.row('SELECT 1 FROM pages WHERE id = ?', id)) {
      const place = fragment && this.#has('anchors', id, fragment) ? `#${fragment}` : '';
      node.properties.href = id === from.id && place ? place : placing.page(from, to) + place;
    } else {
      const placed = isPageType(to.type) ? undefined : await placing.file(from, to, isPicture);
      node.properties[isPicture ? 'src' : 'href'] = placed ?? liveAddressOf(to);
    }
  }

  #add(row: SavedRow, bytes: Buffer): void {
    const scratch = this.#scratch;
    const [{ nodes, ...about }, linking] = this.#read(row, bytes);
    const elements = elementsIn(nodes);
    const heading = elements.find(({ tagName }) => tagName === 'h1');
    const title = (heading && textOf(heading).replace(/\s+/g, ' ').trim()) || titleOf(row);
    const opening = elements.find(({ tagName }) => /^h\d$/.test(tagName));
    if (!heading && !(opening && textOf(opening).trim() === title)) nodes.unshift(element('h1', [text(title)]));
    // Some sites make their own name the first heading of every page.
    const listed = this.#templateOf(row.origin).has(title) && !titleOf(row).startsWith(title) ? titleOf(row) : title;
    scratch.run('INSERT INTO pages VALUES (?, ?, ?)', row.id, listed, JSON.stringify(linking));
    scratch.run('INSERT INTO contents VALUES (?, ?)', row.id, JSON.stringify({ ...about, title: listed, nodes }));
    for (const name of anchorsIn(nodes)) scratch.run('INSERT INTO anchors VALUES (?, ?)', row.id, name);
    for (const { data } of elements) {
      if (data?.target?.fragment)
        scratch.run('INSERT OR IGNORE INTO wanted VALUES (?, ?)', data.target.id, data.target.fragment);
    }
  }

  #read(row: SavedRow, bytes: Buffer): [Pick<Article, 'lang' | 'dir' | 'nodes'>, Linking] {
    const resolve = this.#resolver(row);
    try {
      const document = parsePage(row, bytes);
      const html = document.children.find(isTag) as Tag;
      const body = html.children.findLast(isTag) as Tag;
      const nodes = new Simplifier(furnitureOf(body, this.#templateOf(row.origin)), resolve).childrenOf(body);
      const dir = [html, body].some(({ attribs }) => attribs.dir?.toLowerCase() === 'rtl') ? 'rtl' : undefined;
      return [{ lang: languageTag(html.attribs.lang), dir, nodes }, linkingOf(row, document, nodes, resolve)];
    } catch (error) {
      // Nested deeper than the stack allows.
      if (!(error instanceof RangeError)) throw error;
      return [
        { nodes: blocksOf({ bytes }).map((block) => element('p', [text(block)])) },
        { path: row.path, links: [] },
      ];
    }
  }

  #resolver(from: SavedRow): Resolve {
    const known = new Map<string, number | undefined>();
    return (href) => {
      const [, path = '', place] = /^([^#]*)(?:#(.*))?$/s.exec(href) ?? [];
      if (!known.has(path)) known.set(path, this.#source.files.linked(from, path)?.id);
      const id = known.get(path);
      if (id !== undefined) return { id, fragment: place ? anchorName(percentDecoded(place)) : undefined };
      const url = URL.parse(href, answeredAt(from));
      return url?.pathname && /^(?:https?|mailto|tel|ftp):$/.test(url.protocol) ? url.href : undefined;
    };
  }

  #has(table: 'anchors' | 'wanted', page: number, name: string): boolean {
    return this.#scratch.row(`SELECT 1 FROM ${table} WHERE page = ? AND name = ?`, page, name) !== undefined;
  }

  #row(id: number): SavedRow {
    return this.#source.store.addresses.byId(id) as SavedRow;
  }
}

function linkingOf({ id, path }: SavedRow, document: Document, content: Node[], resolve: Resolve): Linking {
  const linking: Linking = { path, links: [] };
  for (const { name, attribs } of findAll((tag) => /^(?:a|link|i?frame|area)$/.test(tag.name), document.children)) {
    const to = resolve(attribs.href?.trim() ?? attribs.src ?? '');
    if (typeof to !== 'object' || to.id === id) continue;
    if (/\bnext\b/i.test(attribs.rel ?? '')) linking.next ??= to.id;
    if (/\bprev(?:ious)?\b/i.test(attribs.rel ?? '')) linking.previous ??= to.id;
    if (name !== 'link') linking.links.push(to.id);
  }
  const own = new Set(elementsIn(content).flatMap(({ tagName, data }) => (tagName === 'a' && data?.target?.id) || []));
  return { ...linking, links: [...new Set([...(own.size >= LINKS_IN_AN_INDEX ? own : []), ...linking.links])] };
}
