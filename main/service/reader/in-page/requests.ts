import { pathForOriginal } from '../../../../app/reader-paths.ts';

/** Where the copy answers for an address on another host. Anything else is returned as it is. */
export function localise<Value>(value: Value): Value | string {
  const text = String(value);
  if (!/^\s*(?:https?:)?\/\//i.test(text) || !URL.canParse(text, location.href)) return value;
  const url = new URL(text, location.href);
  if (url.host === location.host) return value;
  url.username = url.password = '';
  return location.origin + pathForOriginal(url.href);
}

const localiseWithin = (text: string): string =>
  text.replace(/(?<=^|[\s,("'])(?:https?:)?\/\/[^\s"')]*[^\s"'),]/gi, localise);

/** The attributes that make a browser load something, and how to point each at the copy. */
const LOADING: Record<string, (value: string) => string> = {
  src: localise,
  poster: localise,
  data: localise,
  href: localise,
  srcset: localiseWithin,
  style: localiseWithin,
};
const LOADERS = 'img, script, link, source, video, audio, track, iframe, frame, embed, object, input, image, use';

function steered(element: Element, attribute: string, value: string): string {
  const steer = Object.hasOwn(LOADING, attribute) ? LOADING[attribute] : undefined;
  return steer && (attribute === 'style' || element.matches(LOADERS)) ? steer(String(value)) : value;
}

function steerCalls(): void {
  const { fetch } = window;
  window.fetch = (input, init) => {
    if (!(input instanceof Request)) return fetch(localise(input), init);
    const url = localise(input.url);
    // A body cannot be carried over, and the copy would turn it down anyway.
    return fetch(url === input.url || input.body ? input : new Request(url, input), init);
  };
  XMLHttpRequest.prototype.open = new Proxy(XMLHttpRequest.prototype.open, {
    apply: (open, request, [method, url, ...rest]) => Reflect.apply(open, request, [method, localise(url), ...rest]),
  });
}

/** Setters have to be caught beforehand: a script or a detached picture starts to load at once. */
function steerSetters(): void {
  const { setAttribute } = Element.prototype;
  Element.prototype.setAttribute = function (name, value) {
    setAttribute.call(this, name, steered(this, String(name).toLowerCase(), value));
  };
  const kinds = [
    HTMLImageElement,
    HTMLScriptElement,
    HTMLLinkElement,
    HTMLSourceElement,
    HTMLMediaElement,
    HTMLIFrameElement,
  ];
  for (const { prototype } of kinds) {
    for (const name of Object.keys(LOADING)) {
      const set = Object.getOwnPropertyDescriptor(prototype, name)?.set;
      if (!set) continue;
      Object.defineProperty(prototype, name, {
        set(value) {
          set.call(this, steered(this, name, value));
        },
      });
    }
  }
}

/** Catches what is left, such as markup that a script writes, after its first attempt has been blocked. */
function steerMarkup(): void {
  function mend(element: Element): void {
    for (const { name, value } of element.attributes) {
      if (steered(element, name, value) !== value) element.setAttribute(name, value);
    }
  }
  const observer = new MutationObserver((records) => {
    for (const { type, target, addedNodes } of records) {
      if (type === 'attributes') mend(target as Element);
      for (const node of addedNodes) {
        if (!(node instanceof Element)) continue;
        mend(node);
        node.querySelectorAll(`${LOADERS}, [style]`).forEach(mend);
      }
    }
  });
  // What the parser itself reads was pointed at the copy when it was saved, and a long page has much of it.
  document.addEventListener('DOMContentLoaded', () => {
    document.querySelectorAll(`${LOADERS}, [style]`).forEach(mend);
    observer.observe(document, { subtree: true, childList: true, attributeFilter: Object.keys(LOADING) });
  });
}

export function steerRequests(): void {
  steerCalls();
  steerSetters();
  steerMarkup();
}

/** `import()` cannot be wrapped, but an import map's keys are matched as prefixes of the whole address. */
export function mapImports(after: Element): void {
  const here = `${location.origin}/`;
  const imports = { 'http://': pathForOriginal('http://'), 'https://': pathForOriginal('https://'), [here]: here };
  const map = Object.assign(document.createElement('script'), { type: 'importmap', text: JSON.stringify({ imports }) });
  after.after(map);
  map.remove();
}
