import { Element } from 'domhandler';
import { appendChild, findAll, findOne, prependChild, removeElement } from 'domutils';
import { parseFragment, serialize } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { Refusal } from '../../../app/errors.ts';
import { liveAddress } from '../../../app/hash-routes.ts';
import { CSS, HTML, isPageType, SVG, UNKNOWN_BINARY } from '../../../app/rules/type-names.ts';
import { scanDocument, scannersReady } from '../links/scan.ts';
import { splice } from '../links/splice.ts';
import { isRunnable } from '../links/visible.ts';
import { caseless } from '../mirror/names.ts';
import { answeredAt, type SavedRow } from '../store/rows.ts';
import { decoded, parsePage, pictureSources } from './dom.ts';
import { Output } from './output.ts';
import type { Exported, ExportedCopy } from './source.ts';

/** Of all that a page embeds. Mail and browsers give up long before. */
const MOST_EMBEDDED_BYTES = 128 * 2 ** 20;
const POLICY = "default-src data:; style-src data: 'unsafe-inline'; script-src 'none'";
const CHARSET = '<meta charset="utf-8">';
const KEPT_LINK = /\b(?:stylesheet|icon|canonical)\b/i;
const OTHER_SOURCES = /^(?:srcset|sizes|loading|data-(?:lazy|src|original).*)$/;

/** What would run, load something or contradict the file's new head. */
function isDropped({ name, attribs, parent }: Element): boolean {
  if (name === 'script') return isRunnable(attribs.type?.toLowerCase()) || attribs.type === 'importmap';
  if (name === 'link') return !KEPT_LINK.test(attribs.rel ?? '');
  if (name === 'meta') return 'charset' in attribs || 'http-equiv' in attribs;
  if (name === 'source') return (parent as Element).name === 'picture';
  return name === 'base' || name === 'noscript';
}

/** Puts a page and all that it shows into one file, as data addresses. Scripts are left out. */
class Embedder {
  readonly #source: ExportedCopy;
  readonly #addresses = new Map<number, string | undefined>();
  #room = MOST_EMBEDDED_BYTES;

  constructor(source: ExportedCopy) {
    this.#source = source;
  }

  async page(row: SavedRow, bytes: Buffer): Promise<Buffer> {
    this.#addresses.set(row.id, undefined);
    const document = parsePage(row, bytes);
    const sprites = new Map<number, SavedRow>();
    for (const element of findAll(() => true, document.children)) {
      if (isDropped(element)) removeElement(element);
      else if (element.name === 'img') this.#chooseSource(row, element);
      else if (element.name === 'use') this.#pointAtSprite(row, element, sprites);
    }
    const part = (name: string): Element | null => findOne((element) => element.name === name, document.children);
    for (const sprite of sprites.values()) this.#includeSprite(sprite, part('body'));
    const head = part('head') as Element;
    const saved = new Date(row.fetchedAt ?? Date.now()).toISOString();
    const metas: Record<string, string>[] = [
      { name: 'saved-from', content: `${liveAddress(answeredAt(row))} ${saved}` },
      { charset: 'utf-8' },
    ];
    for (const attribs of metas) prependChild(head, new Element('meta', attribs, []));
    for (const meta of head.children.slice(0, metas.length)) (meta as Element).namespace = head.namespace;
    const markup = Buffer.from(serialize(document, { treeAdapter: adapter }));
    const whole = await this.#withParts(row, markup, HTML);
    // The scan takes a page's policy out, so this one goes in after it.
    const at = whole.indexOf(CHARSET) + CHARSET.length;
    const policy = Buffer.from(`<meta http-equiv="Content-Security-Policy" content="${POLICY}">`);
    return Buffer.concat([whole.subarray(0, at), policy, whole.subarray(at)]);
  }

  #chooseSource(page: SavedRow, picture: Element): void {
    const sources = pictureSources(picture);
    const src = sources.find((href) => this.#source.files.linked(page, href)) ?? sources[0];
    for (const name of Object.keys(picture.attribs)) if (OTHER_SOURCES.test(name)) delete picture.attribs[name];
    if (src) picture.attribs.src = src;
  }

  /** Browsers do not let `<use>` refer to a data address. */
  #pointAtSprite(page: SavedRow, { attribs }: Element, sprites: Map<number, SavedRow>): void {
    const [path = '', id] = (attribs.href ?? '').split('#');
    const sprite = path && id ? this.#source.files.linked(page, path) : undefined;
    if (sprite?.type !== SVG) return;
    sprites.set(sprite.id, sprite);
    attribs.href = `#${id}`;
  }

  #includeSprite(sprite: SavedRow, body: Element | null): void {
    const bytes = this.#source.files.open(sprite)?.bytes;
    const markup = `<div style="position:absolute;width:0;height:0;overflow:hidden">${bytes && decoded(bytes, 'xml')}`;
    const [holder] = parseFragment(markup, { treeAdapter: adapter }).children;
    if (bytes && body && holder) appendChild(body, holder);
  }

  async #withParts(row: SavedRow, bytes: Buffer, type: string): Promise<Buffer> {
    await scannersReady(type);
    const scan = scanDocument(bytes, type);
    const replacements: (string | undefined)[] = [];
    for (const { value, use, kind } of scan.references) {
      const target = kind === 'guess' ? undefined : this.#source.files.linked(row, value);
      if (use === 'page' && target?.id === row.id) replacements.push('');
      else {
        const embedded = target && use !== 'page' ? await this.#addressOf(target) : undefined;
        replacements.push(embedded ?? (target && liveAddress(answeredAt(target))));
      }
    }
    return splice(bytes, scan, replacements);
  }

  /** Undefined for a file that cannot be embedded, such as a stylesheet that imports itself. */
  async #addressOf(row: SavedRow): Promise<string | undefined> {
    const { files, steps } = this.#source;
    if (this.#addresses.has(row.id)) return this.#addresses.get(row.id);
    this.#addresses.set(row.id, undefined);
    await steps.take(0);
    const file = files.open(row, this.#room);
    if (!file?.bytes) return file && files.leaveOut(row, 'too large');
    this.#room -= file.size;
    let [type, bytes] = [row.type ?? UNKNOWN_BINARY, file.bytes];
    if (isPageType(type)) [type, bytes] = [HTML, await this.page(row, bytes)];
    else if (type === CSS || type === SVG) bytes = await this.#withParts(row, bytes, type);
    const address = `data:${type};base64,${bytes.toString('base64')}`;
    this.#addresses.set(row.id, address);
    return address;
  }
}

export async function writeSinglePage(source: ExportedCopy, draft: string): Promise<Exported> {
  const { store, files, page } = source;
  const row =
    page === undefined ? store.files.at(caseless(store.meta.get('entry')?.path ?? '')) : store.addresses.byId(page);
  if (!row?.path || !isPageType(row.type)) {
    throw new Refusal('nothing-to-do', `${row?.url ?? 'That'} is not a saved page. Name one with --page.`);
  }
  const saved = files.open(row as SavedRow)?.bytes;
  if (!saved)
    throw new Refusal(
      'project-damaged',
      `${row.path} is missing or damaged. Repair the copy first (sitefold verify --repair).`,
    );
  const whole = await new Embedder(source).page(row as SavedRow, saved);
  return { files: 1, bytes: await Output.to(draft, async (output) => output.append(whole)) };
}
