import { posix } from 'node:path';
import { escapeAttribute } from 'entities/escape';
import { charsetOf } from '../links/charset.ts';
import { Findings } from '../links/findings.ts';
import { openSource, partOf, type Source, unescapedPartOf, wholeText } from '../links/source.ts';
import { splice } from '../links/splice.ts';
import { type Attribute, Dialect, TagReader } from '../links/tag-reader.ts';
import { isRunnable } from '../links/visible.ts';
import { hrefBetween } from '../mirror/names.ts';
import { HELD_IMPORT_MAP, HELD_MODULE, piecePath, sourcePath } from './format.ts';
import { scriptEdits } from './rewrite-script.ts';

/**
 * What a page gets. `replay` runs its scripts at their original address. `revive` does so for a page that is saved as
 * its scripts left it, by putting back what the site sent. `search` only answers its search form.
 */
export type Treatment = 'replay' | 'revive' | 'search';

export interface PagePlace {
  /** The page's file, and the folder of replay's files, both from the top of the copy. */
  path: string;
  folder: string;
  /** The address that a visitor's browser showed, and the page's `<base>`. */
  url: string;
  base?: string;
  /** What the page's header said. */
  charset?: string;
}

const PREAMBLE = ['html', 'head', 'meta', 'title', 'base'];
const DIALECT = new Dialect([...PREAMBLE, 'link', 'a'], ['src', 'href', 'type', 'rel', 'as', 'on*']);
/** Whatever a script tries, by any means, ends in the copy. */
const NO_NETWORK = `<meta http-equiv="Content-Security-Policy" content="default-src 'self' file: data: blob: 'unsafe-inline' 'unsafe-eval'">`;

const ascii = (text: string): string =>
  escapeAttribute(text).replace(/[^ -~]/gu, (character) => `&#${character.codePointAt(0)};`);

function loaderOf(treatment: Treatment, { path, folder, url, base }: PagePlace): string {
  const script = (name: string, rest = ''): string =>
    `<script src="${hrefBetween(path, `${folder}/${name}`)}"${rest}></script>`;
  if (treatment === 'search') return script('search.js', ' defer');
  const loader = script('replay.js', ` data-url="${ascii(url)}"${base ? ` data-base="${ascii(base)}"` : ''}`);
  return NO_NETWORK + loader + (treatment === 'revive' ? script(sourcePath(path)) : '');
}

/** Edits a page whose links already lead to the copy's files. Every other byte stays. */
class PageEditor {
  readonly #bytes: Buffer;
  readonly #place: PagePlace;
  readonly #encoding: string;
  readonly #source: Source;
  readonly #findings: Findings;

  constructor(bytes: Buffer, place: PagePlace) {
    this.#bytes = bytes;
    this.#place = place;
    this.#encoding = charsetOf(bytes, 'html', place.charset).encoding;
    this.#source = openSource(bytes, this.#encoding);
    this.#findings = new Findings(this.#source, this.#encoding);
  }

  /** As late as it can be while still ahead of all that loads, so that the charset stays near the top. */
  addLoader(loader: string): this {
    const { view } = this.#source;
    const tag = new TagReader(view, DIALECT);
    let at = view.length;
    while (tag.next()) {
      const hasText = /[!-~]/.test(view.toString('latin1', tag.textStart, tag.start));
      const isComment = tag.nameEnd === tag.start;
      if (!hasText && (isComment || (PREAMBLE.includes(tag.name) && !(tag.closing && tag.name === 'head')))) continue;
      at = hasText && tag.textStart > 0 ? tag.textStart : tag.start;
      break;
    }
    this.#edit(this.#source, at, at, loader);
    return this;
  }

  rewriteScripts(): this {
    const tag = new TagReader(this.#source.view, DIALECT);
    while (tag.next()) {
      if (tag.closing) continue;
      for (const attribute of tag.attributes.slice(0, tag.attributeCount)) this.#readHandler(attribute);
      if (tag.name === 'script') this.#readScript(tag);
      else if (tag.name === 'link') this.#readLink(tag);
    }
    return this;
  }

  result(): Buffer {
    const { texts } = this.#findings;
    const edits = { references: [], encoding: this.#encoding, spans: this.#findings.packSpans(), texts };
    return splice(this.#bytes, edits, []);
  }

  #readScript(tag: TagReader): void {
    const type = tag.keyword('type');
    const held = type === 'module' ? HELD_MODULE : type === 'importmap' ? HELD_IMPORT_MAP : undefined;
    if (held) this.#setValue(tag.attribute('type'), held);
    if (!isRunnable(type)) return;
    if (tag.attribute('src')) this.#pointAtPiece(tag.attribute('src'));
    else if (tag.svgDepth === 0) this.#rewrite(partOf(this.#source, tag.end, tag.contentEnd));
  }

  #readLink(tag: TagReader): void {
    const isModule = tag.keyword('rel') === 'modulepreload';
    if (!isModule && tag.keyword('as') !== 'script') return;
    const rel = tag.attribute('rel');
    if (isModule && rel) this.#edit(this.#source, rel.start, rel.end, 'rel="preload" as="script"');
    this.#pointAtPiece(tag.attribute('href'));
  }

  #readHandler({ name, valueStart, valueEnd, end }: Attribute): void {
    // New text may hold a space, which would end a value without quotes.
    if ((name !== 'on*' && name !== 'href') || end === valueEnd) return;
    const scheme = 'javascript:';
    const isCode = name === 'on*' || this.#source.text(valueStart, valueStart + scheme.length) === scheme;
    if (isCode) this.#rewrite(unescapedPartOf(this.#source, valueStart, valueEnd));
  }

  #rewrite(code: Source): void {
    // A letter is valid wherever a foreign character is, and keeps every offset.
    const text = code.view.toString('latin1').replace(/[\x80-\xff]/g, 'x');
    for (const { start, end, text: added } of scriptEdits(text)) this.#edit(code, start, end, added);
  }

  #pointAtPiece(attribute: Attribute | undefined): void {
    if (!attribute) return;
    const { path, folder } = this.#place;
    const [href = ''] = wholeText(unescapedPartOf(this.#source, attribute.valueStart, attribute.valueEnd))
      .trim()
      .split(/[?#]/, 1);
    // What was not saved has a whole address.
    if (href === '' || /^(\/|[a-z][a-z\d+.-]*:)/i.test(href)) return;
    const file = posix.join(
      posix.dirname(path),
      new URLSearchParams(`=${href.replace(/[+&]/g, encodeURIComponent)}`).get('') ?? '',
    );
    this.#setValue(attribute, hrefBetween(path, `${folder}/${piecePath(file)}`));
  }

  #setValue(attribute: Attribute | undefined, value: string): void {
    if (attribute) this.#edit(this.#source, attribute.valueStart, attribute.valueEnd, value);
  }

  #edit(source: Source, start: number, end: number, text: string): void {
    this.#findings.edit({ start: source.offset(start), end: source.offset(end), text });
  }
}

/** A page's file with its treatment. */
export function treatPage(bytes: Buffer, treatment: Treatment, place: PagePlace): Buffer {
  const editor = new PageEditor(bytes, place).addLoader(loaderOf(treatment, place));
  return (treatment === 'replay' ? editor.rewriteScripts() : editor).result();
}

/** What the site sent for a page that is revived, as the text that replay writes in its place. */
export function revivedSource(bytes: Buffer, place: PagePlace): string {
  const { encoding } = charsetOf(bytes, 'html', place.charset);
  const edited = new PageEditor(bytes, place).rewriteScripts().result();
  return wholeText(openSource(edited, encoding)).replace(/^\ufeff/, '');
}
