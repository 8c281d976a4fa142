import type { Records } from './records.ts';
import type { StyleReader } from './styles.ts';

/** The document as HTML that shows the same without the page's scripts, with what the host has to finish. */
export interface Serialized {
  html: string;
  address: string;
  /** Links whose fragment may be a route. Each stands in `html` as `<marker><index>;`. */
  routeLinks: string[];
  /** Canvases that only the browser can picture. Each stands in `html` as `<marker>shot<index>;`. */
  screenshots: { x: number; y: number; width: number; height: number }[];
  /** Custom elements in use. Styles often hide them until they are defined. */
  definedElements: string[];
}

export async function serialize(
  records: Records,
  styles: StyleReader,
  marker: string,
  loadedFrom: string,
): Promise<Serialized> {
  const MOST_BLOB_BYTES = 16 * 2 ** 20;
  const HTML = 'http://www.w3.org/1999/xhtml';
  const VOID = /^(area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr)$/;
  const RAW_TEXT = /^(noembed|noframes|script|xmp)$/;
  const routeLinks: string[] = [];
  const screenshots: Serialized['screenshots'] = [];
  const definedElements = new Set<string>();
  // A script that changed the address has changed what relative links mean, but not what was already loaded.
  const hasMoved = location.href.split('#')[0] !== loadedFrom.split('#')[0];
  type Attributes = Map<string, string | null | undefined>;

  const escapeText = (text: string): string => text.replace(/&/g, '&amp;').replace(/</g, '&lt;').replace(/>/g, '&gt;');
  const escapeValue = (text: string): string => escapeText(text).replace(/"/g, '&quot;');
  const cssText = (css: string): string => css.replace(/<\/(style)/gi, '<\\/$1');
  const styleTag = (css: string, media = ''): string =>
    css && `<style${media && ` media="${escapeValue(media)}"`}>${cssText(css)}</style>`;
  const adopted = (root: Document | ShadowRoot): string =>
    root.adoptedStyleSheets
      .map((sheet) => (sheet.disabled ? '' : styleTag(styles.ofAdopted(sheet), sheet.media.mediaText)))
      .join('');
  // A form's fields hide the form's own properties of the same name.
  const read = <Key extends keyof Element>(element: Node, key: Key): Element[Key] =>
    Reflect.get(Element.prototype, key, element);
  const children = (parent: Node): string => Array.from(read(parent, 'childNodes'), write).join('');

  function isLeftOut(element: Element, name: string): boolean {
    const has = (attribute: string, pattern: RegExp): boolean => pattern.test(element.getAttribute(attribute) ?? '');
    if (name === 'script') return !has('type', /^application\/ld\+json$/i);
    if (name === 'meta') return has('charset', /./) || has('http-equiv', /^content-(type|security-policy)/i);
    if (name === 'link') return has('rel', /^(modulepreload|preload|prefetch|prerender|preconnect|dns-prefetch)$/i);
    return name === 'noscript' || name === 'base';
  }

  function linkTarget(link: HTMLAnchorElement, written: string): string {
    if (
      link.origin === location.origin &&
      /^#(\/|!.)/.test(link.hash) &&
      !document.getElementById(link.hash.slice(1))
    ) {
      // Docsify keeps the place within a route in `?id=`.
      const href = '$docsify' in window ? link.href.replace(/(#[^?]*)\?id=([^&]*)$/, '$1#$2') : link.href;
      return `${marker}${routeLinks.push(href) - 1};`;
    }
    // A query is sent in the page's own encoding, and the snapshot's is UTF-8.
    return document.characterSet !== 'UTF-8' && /\?.*[^ -~]/.test(written) ? link.href : written;
  }

  function pictureOf(canvas: HTMLCanvasElement): string {
    try {
      return canvas.toDataURL();
    } catch {
      // It holds another site's picture, which no script may read.
      const { x, y, width, height } = canvas.getBoundingClientRect();
      if (canvas.ownerDocument !== document || width < 1 || height < 1) return 'data:,';
      return `${marker}shot${screenshots.push({ x: x + scrollX, y: y + scrollY, width, height }) - 1};`;
    }
  }

  /** The element stays a canvas, so that the page's styles still find it. */
  function paint(canvas: HTMLCanvasElement, attributes: Attributes): void {
    const picture = `url(${pictureOf(canvas)}) 0 0/100% 100% no-repeat content-box`;
    const behind = getComputedStyle(canvas).backgroundColor;
    attributes.set('style', `${attributes.get('style') ?? ''};background:${picture},${behind}`);
  }

  /** Moves the element's live state into its attributes. */
  function addState(element: Element, name: string, attributes: Attributes): void {
    const flag = (attribute: string, isOn: boolean): unknown => attributes.set(attribute, isOn ? '' : null);
    const href = attributes.get('href');
    if (name === 'a' || name === 'area') {
      if (href) attributes.set('href', linkTarget(element as HTMLAnchorElement, href));
    } else if (name === 'input') {
      const { type, checked, value } = element as HTMLInputElement;
      if (type === 'checkbox' || type === 'radio') flag('checked', checked);
      else if (type === 'password') attributes.delete('value');
      else if (type !== 'file' && (value || attributes.has('value'))) attributes.set('value', value);
    } else if (name === 'option') {
      flag('selected', (element as HTMLOptionElement).selected);
    } else if (name === 'canvas') {
      paint(element as HTMLCanvasElement, attributes);
    } else if (name === 'img') {
      const { currentSrc } = element as HTMLImageElement;
      if (hasMoved && currentSrc && !attributes.has('srcset')) attributes.set('src', currentSrc);
    } else if (name === 'link' || name === 'style') {
      const { sheet } = element as HTMLLinkElement;
      if (sheet?.disabled) attributes.set('media', 'not all');
      if (hasMoved && sheet?.href) attributes.set('href', sheet.href);
    } else if (name === 'iframe') {
      // A frame with an address of its own is copied from there.
      const { contentDocument, src } = element as HTMLIFrameElement;
      if (contentDocument?.documentElement && (attributes.has('srcdoc') || !/^https?:/.test(src))) {
        attributes.set('src', null).set('srcdoc', writeDocument(contentDocument));
      }
    }
  }

  function openingTag(element: Element, name: string, isHtml: boolean): string {
    const attributes: Attributes = new Map();
    for (const { name: attribute, value } of read(element, 'attributes')) {
      const isHandler = attribute.startsWith('on') && (attribute in element || /^on(focus|touch|anim)/.test(attribute));
      const isScript = /^(href|src|action|formaction|xlink:href)$/.test(attribute) && /^\s*javascript:/i.test(value);
      if (!isHandler && !isScript) attributes.set(attribute, value);
    }
    for (const [attribute, value] of Object.entries(records.revealed.get(element) ?? {}))
      attributes.set(attribute, value);
    if (isHtml) addState(element, name, attributes);
    let tag = `<${name}`;
    for (const [attribute, value] of attributes) if (value != null) tag += ` ${attribute}="${escapeValue(value)}"`;
    return `${tag}>`;
  }

  function headOf(head: Element): string {
    const page = head.ownerDocument;
    const target = page.querySelector('base[target]')?.getAttribute('target');
    const needsBase = page === document && (hasMoved || page.querySelector('base[href]'));
    const base = needsBase ? `<base href="${escapeValue(page.baseURI.split('#')[0] ?? '')}">` : '';
    const baseTarget = target ? `<base target="${escapeValue(target)}">` : '';
    const end = page === document ? `<!--${marker}-->` : '';
    return `<meta charset="utf-8">${base}${baseTarget}${children(head)}${adopted(page)}${end}`;
  }

  function contentOf(element: Element, name: string): string {
    if (name === 'head') return headOf(element);
    if (name === 'style') return cssText(styles.ofStyle(element as HTMLStyleElement));
    if (name === 'template') return children((element as HTMLTemplateElement).content);
    if (name === 'iframe') return '';
    if (RAW_TEXT.test(name)) return (element.textContent ?? '').replace(new RegExp(`</(${name})`, 'gi'), '<\\/$1');
    const root = read(element, 'shadowRoot') ?? records.shadowRoots.get(element);
    const shadow = root ? `<template shadowrootmode="open">${children(root)}${adopted(root)}</template>` : '';
    const content = name === 'textarea' ? escapeText((element as HTMLTextAreaElement).value) : children(element);
    // The parser drops one line break at the start of these.
    return /^(pre|textarea)$/.test(name) && content.startsWith('\n') ? `\n${content}` : shadow + content;
  }

  function write(node: Node): string {
    const kind = read(node, 'nodeType');
    if (kind === Node.TEXT_NODE) return escapeText(node.nodeValue ?? '');
    if (kind === Node.DOCUMENT_TYPE_NODE) return new XMLSerializer().serializeToString(node);
    if (kind !== Node.ELEMENT_NODE) return '';
    const element = node as Element;
    const name = read(element, 'localName');
    if (isLeftOut(element, name)) return '';
    const isHtml = read(element, 'namespaceURI') === HTML;
    const tag = openingTag(element, name, isHtml);
    if (!isHtml) return `${tag}${children(element)}</${name}>`;
    if (name.includes('-') && customElements.get(name)) definedElements.add(name);
    const sheet = name === 'link' && (element as HTMLLinkElement).sheet;
    if (sheet) return tag + styleTag(styles.addedTo(sheet), sheet.media.mediaText);
    return VOID.test(name) ? tag : `${tag}${contentOf(element, name)}</${name}>`;
  }

  function writeDocument(page: Document): string {
    if (!page.head) page.documentElement.prepend(page.createElement('head'));
    return children(page);
  }

  const dataUrlOf = (blob: Blob): Promise<string> =>
    new Promise((resolve) => {
      const reader = new FileReader();
      reader.onloadend = () => resolve(escapeValue(String(reader.result ?? '')));
      reader.readAsDataURL(blob);
    });

  const BLOB_URL = /blob:https?:\/\/[^/\s"]+\/[\da-f-]{36}/g;
  const html = writeDocument(document);
  const inlined = new Map<string, string>();
  for (const url of new Set(html.match(BLOB_URL))) {
    const blob = records.blobs.get(url);
    if (blob && blob.size <= MOST_BLOB_BYTES) inlined.set(url, await dataUrlOf(blob));
  }
  return {
    html: html.replace(BLOB_URL, (url) => inlined.get(url) ?? url),
    address: location.href,
    routeLinks,
    screenshots,
    definedElements: [...definedElements],
  };
}
