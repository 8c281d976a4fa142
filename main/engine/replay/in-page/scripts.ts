/** Runs the page's scripts and modules from their pieces, in the order that the browser would. */
import { HELD_IMPORT_MAP, HELD_MODULE, type Piece, piecePath } from '../format.ts';
import { baseAddress, find, here, isLoadable, noteMissed, original } from './addresses.ts';
import { Linker } from './linker.ts';
import { load, pieceAddress } from './pieces.ts';

type Specifiers = Record<string, string>;

/** A module that awaits at its top level holds up the page's next script no longer than this. */
const TOP_LEVEL_AWAIT_MS = 1000;
const { getAttribute, setAttribute } = Element.prototype;
const wait = window.setTimeout.bind(window);
const modulePieces = new Map<string, Promise<Piece | undefined>>();
/** The original address of each script element that has run. */
export const scriptAddresses = new WeakMap<Element, string>();
/** Deferred scripts that have to wait for a module before them. */
const waitingTurn = new Map<Element, (piece?: Piece) => void>();
let insertions = Promise.resolve();

function addScript(properties: Partial<HTMLScriptElement>): void {
  const script = Object.assign(document.createElement('script'), properties);
  // Not last, where old scripts look for their own element.
  (document.head ?? document.documentElement).prepend(script);
  script.remove();
}

/** What the page's import maps make of a specifier. */
function mapped(specifier: string, from: string | null): string | undefined {
  const isAddress = /^(\.{0,2}\/|https?:)/.test(specifier);
  const wanted = isAddress ? URL.parse(specifier, from ?? baseAddress())?.href : specifier;
  for (const { textContent } of document.querySelectorAll(`script[type="${HELD_IMPORT_MAP}"]`)) {
    const { imports = {}, scopes = {} }: { imports?: Specifiers; scopes?: Record<string, Specifiers> } =
      JSON.parse(textContent);
    const inScope = Object.keys(scopes).filter((scope) => from?.startsWith(new URL(scope, baseAddress()).href));
    for (const table of [
      ...inScope
        .sort()
        .reverse()
        .map((scope) => scopes[scope] ?? {}),
      imports,
    ]) {
      for (const name of Object.keys(table).sort().reverse()) {
        const key = /^\.{0,2}\//.test(name) ? new URL(name, baseAddress()).href : name;
        if (key === wanted || (key.endsWith('/') && wanted?.startsWith(key)))
          return table[name] + wanted.slice(key.length);
      }
    }
  }
  return undefined;
}

const linker = new Linker({
  async fetch(specifier, base) {
    const target = mapped(specifier, base);
    const from = target === undefined ? (base ?? undefined) : undefined;
    const [, , path] = (await find(target ?? specifier, { from })) ?? [];
    if (path && !modulePieces.has(path)) modulePieces.set(path, load<Piece>(piecePath(path)));
    const piece = path ? await modulePieces.get(path) : undefined;
    if (!piece) noteMissed(target ?? specifier, 'script', from);
    return piece;
  },
  preload(address) {
    const link = Object.assign(document.createElement('link'), { rel: 'modulepreload' });
    setAttribute.call(link, 'href', address);
    document.documentElement.appendChild(link).remove();
  },
  name: (imports) => addScript({ type: 'importmap', text: JSON.stringify({ imports }) }),
});

export const importer = (from: string | null) => (specifier: unknown, options?: object) =>
  linker.import(String(specifier), from, options);

export const meta = (from: string | null): Pick<ImportMeta, 'url' | 'resolve'> => ({
  url: from ?? here().href,
  resolve: (specifier) => String(original(mapped(specifier, from) ?? new URL(specifier, from ?? baseAddress()).href)),
});

function runClassic(element: Element, { text, url }: Piece): void {
  scriptAddresses.set(element, url);
  Object.defineProperty(document, 'currentScript', { configurable: true, value: element });
  // An inline script, unlike `eval`, shares its `let` and `const` with the page's other scripts.
  addScript({ text: `${text}\n//# sourceURL=${url}` });
  Reflect.deleteProperty(document, 'currentScript');
}

/** One of the page's own script elements has loaded a piece. */
export function runPiece(piece: Piece): void {
  const element = document.currentScript as Element;
  const deliver = waitingTurn.get(element);
  if (deliver) deliver(piece);
  else runClassic(element, piece);
}

/** Loads what a script has put in a script element's `src`. Its `type` may follow, so this starts a moment later. */
export function loadInto(element: HTMLScriptElement, value: string): void {
  const found = find(value);
  insertions = insertions.then(async () => {
    const entry = await found;
    if (entry && element.type !== 'module') return setAttribute.call(element, 'src', pieceAddress(entry[2]));
    if (!entry) noteMissed(value, 'script');
    const tell = (type: string) => () => element.dispatchEvent(new Event(type));
    if (entry) linker.import(value, null).then(tell('load'), tell('error'));
    else wait(tell('error'));
  });
}

/** Keeps the events that mark the end of loading from the page until its modules have run, as a browser does. */
function holdLoadEvents(until: Promise<unknown>): void {
  const held: Event[] = [];
  const stop = new AbortController();
  const hold = (event: Event): void => {
    if (event.target !== document) return;
    event.stopImmediatePropagation();
    held.push(event);
  };
  for (const type of ['DOMContentLoaded', 'load']) addEventListener(type, hold, { capture: true, signal: stop.signal });
  Object.defineProperty(document, 'readyState', { configurable: true, value: 'interactive' });
  void until.finally(() => {
    stop.abort();
    for (const { type, bubbles } of held) {
      if (type === 'load') Reflect.deleteProperty(document, 'readyState');
      (type === 'load' ? window : document).dispatchEvent(new Event(type, { bubbles }));
    }
    Reflect.deleteProperty(document, 'readyState');
  });
}

async function runInOrder(scripts: HTMLScriptElement[]): Promise<void> {
  const modules = scripts.filter(({ type }) => type === HELD_MODULE);
  const classics = new Map<Element, Promise<Piece | undefined>>();
  for (const script of scripts.filter((each) => !modules.includes(each))) {
    const { promise, resolve } = Promise.withResolvers<Piece | undefined>();
    classics.set(script, promise);
    waitingTurn.set(script, resolve);
    // By then every deferred script has loaded or failed.
    void parsed.then(() => resolve(undefined));
  }
  const runs = await linker.prepare(
    modules.map((script) => {
      const src = getAttribute.call(script, 'src');
      if (src === null) return linker.moduleOf({ url: here().href, headers: {}, text: script.text }, null);
      return isLoadable(src) ? linker.moduleAt(new URL(src, location.href).href, null) : src;
    }),
  );
  for (const script of scripts) {
    const piece = await classics.get(script);
    if (piece) runClassic(script, piece);
    const running = runs[modules.indexOf(script)]?.().then(() => script.dispatchEvent(new Event('load')), reportError);
    if (running) await Promise.race([running, new Promise((resolve) => wait(resolve, TOP_LEVEL_AWAIT_MS))]);
  }
}

const parsed = new Promise((resolve) => addEventListener('DOMContentLoaded', resolve, true));

export function runModulesWhenParsed(): void {
  const start = (): void => {
    const all = [
      ...document.querySelectorAll<HTMLScriptElement>(`script[type="${HELD_MODULE}"], script[defer][src]:not([async])`),
    ];
    const first = all.findIndex(({ type }) => type === HELD_MODULE);
    if (first >= 0) holdLoadEvents(runInOrder(all.slice(first)));
  };
  document.addEventListener('readystatechange', start, { once: true });
}
