import { useOfPlainAddress } from './asset-names.ts';
import { findInData, findInRefresh, findInSrcset, findInWidthPattern } from './attribute-values.ts';
import { findInCss } from './css.ts';
import { type Findings, LIVE, LONGEST_PREFIX, NONE, type Role, roleOf } from './findings.ts';
import {
  HREF_ROLES,
  IMAGE,
  PAGE,
  roleOfAction,
  roleOfEmbedded,
  roleOfLink,
  SRC_ROLES,
  TAKES_BACKGROUND,
} from './html-roles.ts';
import { findInImportMap, type MappedFolders } from './json.ts';
import { findFetchedFiles, findImports, guessAssets, guessPage, guessPages } from './script.ts';
import { needsReplay, ScriptingNotes, Trait } from './scripting.ts';
import { partOf, type Source, unescapedPartOf, wholeText } from './source.ts';
import { joinAddress, Syntax } from './syntax.ts';
import { type Attribute, Dialect, TagReader } from './tag-reader.ts';
import { isRunnable, tidyText } from './visible.ts';
import { wordSet } from './vocabulary.ts';

const HOLDS_CSS = wordSet('style fill stroke filter mask clip-path marker-start marker-mid marker-end');
/** A script may make a link of one of these. On a button, the same address could be an action. */
const ROWS = wordSet('tr td li article');
const ROW_ADDRESS = /^data-(href|url|link)$/;
const ROW_HANDLER = /\blocation(?:\.href)?\s*=\s*(["'])([^"'\s]+)\1\s*;?\s*$/;
const HOLDING_PREFIX = /^[\da-f]{6,}-(?=text\/javascript$|module$)/;
const SEARCH_FIELD = /^(q|s|query|k(ey)?w(ords?)?)$|search/;
const LINKS = new Dialect(
  [
    ...SRC_ROLES.keys(),
    ...HREF_ROLES.keys(),
    ...TAKES_BACKGROUND,
    ...ROWS,
    ...wordSet('base link meta form object embed param option noscript template ?xml-stylesheet'),
  ],
  [
    ...HOLDS_CSS,
    ...wordSet(`
      href xlink:href src srcset imagesrcset srcdoc poster background data action formaction value
      lazy-src lazysrc original integrity crossorigin ping rel as type name method http-equiv content data-* on*`),
  ],
);
const CONTROL = roleOf('page', 'control');
const MARKS_CONTROL = /^data-(?:(?:turbo|ajax|hx)-)?(?:method|confirm|post|delete)$/;
const DEEPEST_SRCDOC = 8;
const LONGEST_TITLE = 2000;
const [HASH, OPEN_PAREN, DOT, SLASH] = [35, 40, 46, 47];

/** Finds the links of an HTML, XHTML or SVG document, and takes out what would stop it from working offline. */
export class MarkupFinder {
  base: string | undefined;
  title: string | undefined;
  generator: string | undefined;
  canonical: string | undefined;
  icon = NONE;
  refresh = NONE;
  hasPassword = false;
  readonly scripting = new ScriptingNotes();
  anchors = 0;

  private readonly tag: TagReader;
  private readonly mappedFolders: MappedFolders = new Map();
  /** Where links such as `#top` stand. Under a `<base>` they lead to that address, and not within the page. */
  private readonly fragmentLinks: number[] = [];
  /** Inside `<noscript>` and `<template>`, nothing acts on the page. */
  private inertDepth = 0;
  /** Inside a GET form that only the site's server can answer. */
  private isInLiveForm = false;

  constructor(
    private readonly source: Source,
    private readonly findings: Findings,
    private readonly xml: boolean,
  ) {
    this.tag = new TagReader(source.view, LINKS, xml);
  }

  read(): this {
    const { tag, source } = this;
    while (tag.next()) {
      if (tag.name === 'noscript' || tag.name === 'template') {
        if (tag.closing) this.inertDepth = Math.max(0, this.inertDepth - 1);
        else if (!tag.selfClosing) this.inertDepth++;
      }
      if (tag.name === 'form') this.isInLiveForm = false;
      if (tag.closing) continue;
      if (this.isInLiveForm && tag.name === 'input') this.readField();
      for (let i = 0; i < tag.attributeCount; i++) this.readAttribute(tag.attributes[i] as Attribute);
      if (tag.contentEnd > tag.end || tag.name === 'script') this.readContent();
    }
    if (this.base && source.layers === 0) {
      for (const at of this.fragmentLinks) this.findings.addAs('', partOf(source, at, at, 1), 0, 0, PAGE, Syntax.plain);
    }
    return this;
  }

  private readAttribute(attribute: Attribute): void {
    const { tag, findings } = this;
    switch (attribute.name) {
      case 'href':
      case 'xlink:href':
        this.readHref(attribute);
        break;
      case 'src':
        if (tag.name === 'embed') this.add(attribute, roleOfEmbedded(this.textOf(attribute)));
        else if (SRC_ROLES.has(tag.name)) this.add(attribute, SRC_ROLES.get(tag.name));
        else this.addIfAsset(attribute);
        break;
      case 'srcset':
      case 'imagesrcset':
        findInSrcset(this.valueOf(attribute), findings, IMAGE);
        break;
      case 'poster':
        this.add(attribute, IMAGE);
        break;
      case 'background':
        if (TAKES_BACKGROUND.has(tag.name)) this.add(attribute, IMAGE);
        break;
      case 'data':
        if (tag.name === 'object') this.add(attribute, roleOfEmbedded(this.textOf(attribute)));
        break;
      case 'value':
        if (tag.name === 'param') this.addIfAsset(attribute);
        else if (tag.name === 'option' && this.holds(attribute, DOT)) guessPage(this.textOf(attribute), findings);
        break;
      case 'lazy-src':
      case 'lazysrc':
      case 'original':
        this.addIfAsset(attribute);
        break;
      case 'action':
        if (tag.name === 'form') this.readAction(attribute);
        break;
      case 'formaction':
        this.add(attribute, LIVE);
        break;
      case 'srcdoc':
        if (tag.name === 'iframe') this.readSrcdoc(attribute);
        break;
      case 'integrity':
      case 'crossorigin':
      case 'ping':
        this.remove(attribute);
        break;
      case 'http-equiv':
        if (tag.name === 'meta') this.readPragma();
        break;
      case 'name':
        if (tag.name === 'meta' && tag.keyword('name') === 'generator') this.generator ??= this.contentOfMeta();
        break;
      case 'type':
        if (tag.name === 'input' && tag.keyword('type') === 'password') this.hasPassword = true;
        break;
      case 'data-*':
        if (this.holds(attribute, DOT) || this.holds(attribute, SLASH)) this.readData(attribute);
        break;
      case 'on*':
        // Most handlers name no path.
        if (this.holds(attribute, DOT) || this.holds(attribute, SLASH)) this.readHandler(attribute);
        break;
      default:
        if (HOLDS_CSS.has(attribute.name) && this.holds(attribute, OPEN_PAREN)) {
          findInCss(this.valueOf(attribute), findings);
        }
    }
  }

  private readHref(href: Attribute): void {
    const { tag } = this;
    if (tag.name === 'a' || tag.name === 'area') {
      this.anchors++;
      if (this.source.view[href.valueStart] === HASH) this.fragmentLinks.push(href.valueStart);
      else if (this.add(href, this.isControl() ? CONTROL : PAGE) === NONE && /^javascript:/i.test(this.textOf(href)))
        this.readHandler(href);
    } else if (tag.name === 'link') this.readLink(href);
    else if (tag.name === 'base') this.readBase(href);
    else if (tag.name === '?xml-stylesheet')
      this.add(href, roleOf(tag.keyword('type')?.includes('xsl') ? 'asset' : 'style'));
    else if (this.add(href, HREF_ROLES.get(tag.name)) !== NONE && tag.name === 'use') this.needReplay();
  }

  private needReplay(): void {
    this.scripting.traits |= Trait.needsReplay;
  }

  private readAction(action: Attribute): void {
    const [method, address] = [this.tag.keyword('method') ?? 'get', this.textOf(action)];
    const role = roleOfAction(method, address);
    this.isInLiveForm = this.add(action, role) !== NONE && role === LIVE && method === 'get';
  }

  private readField(): void {
    const type = this.tag.keyword('type') ?? 'text';
    const isSearch = type === 'search' || (type === 'text' && SEARCH_FIELD.test(this.tag.keyword('name') ?? ''));
    if (isSearch) this.scripting.traits |= Trait.hasSearchForm;
  }

  private readData(attribute: Attribute): void {
    const { tag, findings } = this;
    const [name, value] = [this.nameOf(attribute), this.valueOf(attribute)];
    const widths = (): string => {
      const list = tag.attributes.slice(0, tag.attributeCount).find((each) => this.nameOf(each) === 'data-widths');
      return list ? this.textOf(list) : '';
    };
    if (ROWS.has(tag.name) && ROW_ADDRESS.test(name) && !useOfPlainAddress(wholeText(value)))
      this.readRowLink(wholeText(value).trim());
    else if (!findInWidthPattern(value, findings, widths)) findInData(name, value, findings, SRC_ROLES.get(tag.name));
  }

  private readRowLink(address: string): void {
    this.findings.imply(address.replace(/#.*/s, ''), 'page');
    this.needReplay();
  }

  /** Scripts turn such a link into a POST or a DELETE, or ask first. Some servers act on a plain request too. */
  private isControl(): boolean {
    const { tag } = this;
    for (let i = 0; tag.attributeCount > 1 && i < tag.attributeCount; i++) {
      const attribute = tag.attributes[i] as Attribute;
      if (attribute.name === 'on*' && /\bconfirm\s*\(/.test(this.textOf(attribute))) return true;
      if (
        attribute.name === 'data-*' &&
        MARKS_CONTROL.test(this.nameOf(attribute)) &&
        !/^get$/i.test(this.textOf(attribute))
      )
        return true;
    }
    return false;
  }

  /** Older sites open their pages and pictures from handlers: `window.open('map.html')`. */
  private readHandler(attribute: Attribute): void {
    const code = this.valueOf(attribute);
    guessAssets(code, this.findings);
    guessPages(code, this.findings);
    const text = wholeText(code);
    if (needsReplay(text)) this.needReplay();
    const address = ROWS.has(this.tag.name) ? ROW_HANDLER.exec(text)?.[2] : undefined;
    if (address) this.readRowLink(address);
  }

  private readLink(href: Attribute): void {
    const [rel = '', as = '', type = ''] = ['rel', 'as', 'type'].map((name) => this.tag.keyword(name));
    const role = roleOfLink(rel, as, type, this.textOf(href));
    if (!role) this.remove(href);
    if (rel === 'canonical') this.canonical ??= this.textOf(href).slice(0, LONGEST_TITLE);
    if (role?.use === 'style') this.scripting.loads(this.textOf(href));
    const index = this.add(href, role);
    if (this.icon === NONE && role === IMAGE && /(^|\s|touch-)icon/.test(rel)) this.icon = index;
  }

  /** Only the address goes: `<base target>` still has work to do. */
  private readBase(href: Attribute): void {
    this.remove(href);
    if (this.base !== undefined || this.inertDepth > 0) return;
    const base = this.textOf(href);
    this.base = /^(data|javascript):/i.test(base) || base.length > LONGEST_PREFIX ? '' : base;
    if (this.base && this.source.layers > 0) this.findings.rebase = (value) => joinAddress(base, value);
  }

  private contentOfMeta(): string | undefined {
    const content = this.tag.attribute('content');
    return content && this.textOf(content).slice(0, LONGEST_TITLE);
  }

  private readPragma(): void {
    const { tag, findings } = this;
    const pragma = tag.keyword('http-equiv');
    const content = tag.attribute('content');
    if (pragma === 'content-security-policy') findings.remove(this.source, tag.start, tag.end);
    else if (pragma === 'refresh' && content) {
      const index = findInRefresh(this.valueOf(content), findings);
      if (this.refresh === NONE && this.inertDepth === 0) this.refresh = index;
    }
  }

  private readSrcdoc(srcdoc: Attribute): void {
    if (this.source.layers >= DEEPEST_SRCDOC) return;
    const { rebase } = this.findings;
    new MarkupFinder(this.valueOf(srcdoc), this.findings, false).read();
    this.findings.rebase = rebase;
  }

  private readContent(): void {
    const { tag, findings } = this;
    if (tag.name === 'style') findInCss(this.content(), findings);
    else if (tag.name === 'script') this.readScript();
    else if (tag.name === 'title' && tag.svgDepth === 0) {
      this.title ??= tidyText(this.source.text(tag.end, Math.min(tag.contentEnd, tag.end + LONGEST_TITLE)));
    }
  }

  private readScript(): void {
    const { tag, findings } = this;
    const type = this.releasedType();
    if (type === 'importmap') findInImportMap(this.content(), findings, this.mappedFolders);
    if (!isRunnable(type)) return;
    this.scripting.traits |= Trait.hasScripts;
    if (type === 'module') this.needReplay();
    const src = tag.attribute('src');
    if (src) return this.scripting.loads(this.textOf(src));
    const code = this.content();
    const text = code.view.toString('latin1');
    this.scripting.runs(text);
    findFetchedFiles(text, findings);
    if (type === 'module') findImports(code, findings, this.mappedFolders);
    guessAssets(code, findings);
  }

  /** A CDN's loader holds scripts back under a made-up type. The loader may not be in the copy, so they are let go. */
  private releasedType(): string | undefined {
    const [attribute, type] = [this.tag.attribute('type'), this.tag.keyword('type')];
    const prefix = HOLDING_PREFIX.exec(type ?? '')?.[0];
    if (!attribute || !prefix) return type;
    this.findings.remove(this.source, attribute.valueStart, attribute.valueStart + prefix.length);
    return type?.slice(prefix.length);
  }

  /** In XML, and in SVG within HTML, the text of a style or a script is escaped unless it is a CDATA section. */
  private content(): Source {
    const { tag, source } = this;
    const raw = partOf(source, tag.end, tag.contentEnd);
    const isEscaped = (this.xml || tag.svgDepth > 0) && !raw.view.includes('<![CDATA[');
    return isEscaped ? unescapedPartOf(source, tag.end, tag.contentEnd) : raw;
  }

  private add({ valueStart, valueEnd }: Attribute, role: Role | undefined): number {
    return role ? this.findings.addAttribute(this.source, valueStart, valueEnd, role) : NONE;
  }

  private addIfAsset(attribute: Attribute): void {
    const use = useOfPlainAddress(this.textOf(attribute));
    this.add(attribute, use && roleOf(use, 'tentative'));
  }

  private remove({ start, end }: Attribute): void {
    this.findings.remove(this.source, start, end);
  }

  private holds({ valueStart, valueEnd }: Attribute, byte: number): boolean {
    const { view } = this.source;
    for (let at = valueStart; at < valueEnd; at++) if (view[at] === byte) return true;
    return false;
  }

  private nameOf({ start, valueStart }: Attribute): string {
    return (this.source.view.toString('latin1', start, valueStart).split(/[\s=]/, 1)[0] as string).toLowerCase();
  }

  private valueOf({ valueStart, valueEnd }: Attribute): Source {
    return unescapedPartOf(this.source, valueStart, valueEnd);
  }

  private textOf(attribute: Attribute): string {
    return wholeText(this.valueOf(attribute)).trim();
  }
}
