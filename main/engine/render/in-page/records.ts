/** What a page makes that cannot be read back from its document afterwards. */
export interface Records {
  shadowRoots: WeakMap<Element, ShadowRoot>;
  blobs: Map<string, Blob>;
  /** CSS as a script gave it, beside how it read back then. Reading back loses shorthands that use var(). */
  cssSources: WeakMap<CSSRule | CSSStyleSheet, { source: string; readBack: string }>;
  /** Attributes to save in place of the present ones: those of content that hid itself again after scrolling. */
  revealed: Map<Element, Record<string, string | null>>;
  readBack(sheet: CSSStyleSheet): string;
}

/** Replaces a method with one that is handed the original call to make. */
export type Wrap = <Self, Args extends unknown[], Result>(
  owner: Self | undefined,
  name: string,
  around: (call: (...values: Args) => Result, self: Self, ...values: Args) => Result,
) => void;

export const wrap: Wrap = (owner, name, around) => {
  const methods = owner as Record<string, (...values: unknown[]) => unknown> | undefined;
  if (!methods?.[name]) return;
  methods[name] = new Proxy(methods[name], {
    apply: (real, self, values) => Reflect.apply(around, undefined, [real.bind(self), self, ...values]),
  });
};

export function installRecords(wrap: Wrap, onShadowRoot: (root: ShadowRoot) => void): Records {
  const records: Records = {
    shadowRoots: new WeakMap(),
    blobs: new Map(),
    cssSources: new WeakMap(),
    revealed: new Map(),
    readBack: (sheet) => Array.from(sheet.cssRules, (rule) => rule.cssText).join('\n'),
  };

  wrap(Element.prototype, 'attachShadow', (call: (init: ShadowRootInit) => ShadowRoot, host, init) => {
    const root = call(init);
    records.shadowRoots.set(host, root);
    onShadowRoot(root);
    return root;
  });
  // Pages revoke these addresses as soon as the picture has loaded.
  wrap(URL, 'createObjectURL', (call: (source: unknown) => string, _, source) => {
    const url = call(source);
    if (source instanceof Blob) records.blobs.set(url, source);
    return url;
  });
  wrap(CSSStyleSheet.prototype, 'insertRule', (call: (css: string, at?: number) => number, sheet, source, at) => {
    const index = call(source, at);
    const rule = sheet.cssRules[index];
    if (rule) records.cssSources.set(rule, { source, readBack: /var\(.*\}\s*$/s.test(source) ? rule.cssText : '' });
    return index;
  });
  for (const name of ['replace', 'replaceSync']) {
    wrap(CSSStyleSheet.prototype, name, (call: (css: string) => unknown, sheet, source) => {
      const result = call(source);
      records.cssSources.set(sheet, { source, readBack: records.readBack(sheet) });
      return result;
    });
  }
  // A WebGL canvas otherwise reads as blank once it has been shown.
  wrap(
    HTMLCanvasElement.prototype,
    'getContext',
    (call: (kind: string, options?: object) => unknown, _, kind, options) =>
      call(kind, /webgl/.test(kind) ? { ...options, preserveDrawingBuffer: true } : options),
  );
  return records;
}
