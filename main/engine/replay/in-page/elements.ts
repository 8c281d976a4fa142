/** Points the addresses that scripts give to elements at the saved files. */

import { SEARCH_PATH } from '../format.ts';
import { declaredBase, fileAddress, find, findNow, isLoadable, noteMissed, original, pieceFor } from './addresses.ts';
import { blobAddressOf, FOLDER, pieceAddress } from './pieces.ts';
import { loadInto, scriptAddresses } from './scripts.ts';
import { showSprite } from './sprites.ts';

const { getAttribute, setAttribute, setAttributeNS } = Element.prototype;
export const LOADERS =
  'img, script, link, source, video, audio, track, iframe, frame, embed, object, input, image, use';
export const LOADING = ['src', 'srcset', 'imagesrcset', 'href', 'xlink:href', 'poster', 'data'];
const HINT = /preload|prefetch|preconnect|prerender/;
const SRCSET_ADDRESS = /(?<=^\s*|,\s+|\s[\d.]+[wx]\s*,)[^\s,]\S*[^\s,]/g;
export const CSS_ADDRESS = /(?<=url\(\s*["']?|@import\s*["'])[^\s"')]+/g;
const WHOLE_ADDRESS = /^[\s\S]+$/g;

/** What a script wrote in an attribute, beside what the attribute really holds. */
const written = new WeakMap<Element, Record<string, { value: string; real: string | null }>>();

/** An attribute as the page's scripts know it. */
export function writtenValue(element: Element, name: string): string | null {
  const now = getAttribute.call(element, name);
  const noted = written.get(element)?.[name];
  return noted && noted.real === now ? noted.value : now;
}

/** Sets an attribute to `real`, while scripts go on reading `value`. */
export function disguise(element: Element, name: string, value: string, real: string): void {
  note(element, name, value, real);
  // Setting even the same value again would wake the watch on markup.
  if (real !== getAttribute.call(element, name)) setAttribute.call(element, name, real);
}

/** Steers an attribute that came in as markup, which no setter has seen. */
export function steerIfNew(element: Element, name: string): void {
  const value = getAttribute.call(element, name);
  if (value !== null && written.get(element)?.[name]?.real !== value && isSteered(element, name, value)) {
    steer(element, name, value);
  }
}

function note(element: Element, name: string, value: string, real: string | null): void {
  written.set(element, { ...written.get(element), [name]: { value, real } });
}

export function localAddress(value: string): string {
  const entry = isLoadable(value) ? findNow(value) : undefined;
  if (entry === null) noteMissed(value, 'image');
  if (!entry) return value;
  // A frame's scripts may read its query.
  const { search = '', hash = '' } = original(value) ?? {};
  const query = entry[2].endsWith('.html') && search !== new URL(entry[1]).search ? search : '';
  return fileAddress(entry[2]) + query + hash;
}

/** Calls `use` with `text` pointed at the copy: at once, unless a part of the index has to be loaded first. */
export function steerText(text: string, addresses: RegExp, use: (text: string) => void): void {
  const unknown = (text.match(addresses) ?? []).filter((value) => isLoadable(value) && findNow(value) === undefined);
  const finish = (): void => use(text.replace(addresses, localAddress));
  if (unknown.length === 0) finish();
  else void Promise.all(unknown.map((value) => find(value))).then(finish);
}

function steer(element: Element, name: string, value: string): void {
  note(element, name, value, getAttribute.call(element, name));
  const set = (real: string): void => {
    if (written.get(element)?.[name]?.value === value) disguise(element, name, value, real);
  };
  if (name === 'style') steerText(value, CSS_ADDRESS, set);
  else if (name.endsWith('srcset')) steerText(value, SRCSET_ADDRESS, set);
  else if (!isLoadable(value) || value.startsWith(`${FOLDER}${SEARCH_PATH}/`)) set(value);
  else if (element instanceof HTMLScriptElement) loadInto(element, value);
  else if (element instanceof SVGUseElement)
    void showSprite(value).then((id) => id && disguise(element, 'href', value, id));
  // A browser reads subtitles only from the page's own origin, and a file has none.
  else if (element instanceof HTMLTrackElement)
    void pieceFor(value).then((piece) => piece && set(blobAddressOf(piece)));
  else if (!(element instanceof HTMLLinkElement)) steerText(value, WHOLE_ADDRESS, set);
  else queueMicrotask(() => steerLink(element, value, set));
}

/** By now a link has its `rel`. A hint is only told that it has loaded, and a mere name such as `canonical` stays. */
function steerLink(link: HTMLLinkElement, value: string, set: (real: string) => void): void {
  const script = link.rel === 'preload' && link.as === 'script' && findNow(value);
  if (script) set(pieceAddress(script[2]));
  else if (HINT.test(link.rel) && !/^(style|image|font)$/.test(link.as)) link.dispatchEvent(new Event('load'));
  else if (/^(canonical|alternate)$/.test(link.rel)) set(value);
  else steerText(value, WHOLE_ADDRESS, set);
}

const isSteered = (element: Element, name: string, value: string): boolean =>
  name === 'style' ? value.includes('url(') : LOADING.includes(name) && element.matches(LOADERS);

function steerAttributes(): void {
  Element.prototype.setAttribute = function (given, value) {
    const name = String(given).toLowerCase();
    if (isSteered(this, name, String(value))) steer(this, name, String(value));
    // From a file, nothing that asks for either check can load.
    else if (name !== 'crossorigin' && name !== 'integrity') setAttribute.call(this, given, value);
  };
  Element.prototype.setAttributeNS = function (space, name, value) {
    if (name.endsWith('href') && isSteered(this, name, String(value))) steer(this, 'href', String(value));
    else setAttributeNS.call(this, space, name, value);
  };
  Element.prototype.getAttribute = function (name) {
    if (name === 'src' && this instanceof HTMLScriptElement) return scriptSource(this);
    if (name === 'href' && this instanceof HTMLBaseElement) return declaredBase ? new URL(declaredBase).pathname : null;
    return written.has(this) ? writtenValue(this, name) : getAttribute.call(this, name);
  };
}

/** Loaders know a chunk by its script's `src`, which on the script's own host is nearly always written as a path. */
function scriptSource(script: Element): string | null {
  const real = getAttribute.call(script, 'src');
  const url =
    real && isLoadable(real) && (scriptAddresses.get(script) ?? original(new URL(real, location.href).href)?.href);
  return written.get(script)?.src?.value ?? (url ? url.replace(`${window.origin}/`, '/') : real);
}

function steerProperties(): void {
  const kinds = [
    HTMLImageElement,
    HTMLScriptElement,
    HTMLLinkElement,
    HTMLSourceElement,
    HTMLMediaElement,
    HTMLVideoElement,
  ];
  for (const { prototype } of [...kinds, HTMLTrackElement, HTMLIFrameElement, HTMLEmbedElement, HTMLObjectElement]) {
    for (const name of [...LOADING, 'crossOrigin', 'integrity']) {
      if (!Object.hasOwn(prototype, name)) continue;
      Object.defineProperty(prototype, name, {
        set(value) {
          if (LOADING.includes(name)) steer(this, name, String(value));
        },
      });
    }
  }
  Object.defineProperty(HTMLScriptElement.prototype, 'src', {
    get() {
      const source = scriptSource(this);
      return source ? (original(source)?.href ?? source) : '';
    },
  });
  window.Audio = new Proxy(Audio, {
    construct: (Real, [src]) => Object.assign(new Real(), src === undefined ? {} : { src }),
  });
}

export function steerElements(): void {
  steerAttributes();
  steerProperties();
}
