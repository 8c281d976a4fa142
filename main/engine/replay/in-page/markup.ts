/** Addresses that reach the page inside markup or styles, where no setter sees them. */
import { findNow } from './addresses.ts';
import { CSS_ADDRESS, LOADERS, LOADING, localAddress, steerIfNew, steerText } from './elements.ts';
import { pieceAddress } from './pieces.ts';

const WRITTEN_SCRIPT = /(<script\b[^>]*?\ssrc\s*=\s*["']?)([^\s"'>]+)/gi;
const WATCHED = `:is(${LOADERS}):not(script, link), link[rel~=stylesheet], style, [style*="url("]`;
const ATTRIBUTES = [...LOADING, 'style'];
const steeredStyles = new WeakMap<Element, string>();

function steerElement(element: Element): void {
  if (!element.matches(WATCHED)) return;
  for (const name of ATTRIBUTES) steerIfNew(element, name);
  const css = element instanceof HTMLStyleElement ? element.textContent : '';
  if (!/url\(|@import/.test(css) || steeredStyles.get(element) === css) return;
  steerText(css, CSS_ADDRESS, (steered) => {
    if (element.textContent !== css) return;
    steeredStyles.set(element, steered);
    if (steered !== css) element.textContent = steered;
  });
}

const observer = new MutationObserver((records) => {
  for (const { target, addedNodes } of records) {
    if (target instanceof Element) steerElement(target);
    for (const node of addedNodes) {
      if (node instanceof Element) [node, ...node.querySelectorAll(WATCHED)].forEach(steerElement);
    }
  }
});
const watch = (root: Node): void =>
  observer.observe(root, { subtree: true, childList: true, attributeFilter: ATTRIBUTES });

/** Passes the text arguments of a method through `change`. */
function filterText(owner: object, names: string[], change: (text: string) => string): void {
  const methods = owner as Record<string, (...values: unknown[]) => unknown>;
  for (const name of names) {
    methods[name] = new Proxy(methods[name] as () => unknown, {
      apply: (real, self, values) =>
        Reflect.apply(
          real,
          self,
          values.map((value) => (typeof value === 'string' ? change(value) : value)),
        ),
    });
  }
}

/** Before any script that the browser has parsed runs, `document.write` is still the browser's own. */
export const { write } = Document.prototype;

export function steerMarkup(): void {
  const inCss = (css: string): string => (css.includes('url(') ? css.replace(CSS_ADDRESS, localAddress) : css);
  filterText(CSSStyleSheet.prototype, ['insertRule', 'replace', 'replaceSync'], inCss);
  window.FontFace = new Proxy(FontFace, {
    construct: (Real, [family, source, rest]) =>
      new Real(family, typeof source === 'string' ? inCss(source) : source, rest),
  });
  filterText(Document.prototype, ['write', 'writeln'], (markup) =>
    markup.replace(WRITTEN_SCRIPT, (whole, before, value) => {
      const entry = findNow(value);
      return entry ? before + pieceAddress(entry[2]) : whole;
    }),
  );
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(attach, host, values) {
      const root = Reflect.apply(attach, host, values);
      watch(root);
      return root;
    },
  });

  // What the parser read was pointed at the copy when it was saved, and a long page has much of it.
  const fromScripts =
    'use, track, style, [style*="url("], [src^="/"], [src^="http"], [srcset^="/"], [srcset^="http"], link[href^="/"]';
  const sweep = (): void => {
    document.querySelectorAll(fromScripts).forEach(steerElement);
    watch(document);
  };
  document.addEventListener('readystatechange', sweep, { once: true });
  addEventListener('error', ({ target }) => target instanceof HTMLImageElement && steerElement(target), true);
}
