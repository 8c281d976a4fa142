/** What rewritten scripts are told when they ask where they are. */
import { baseAddress, here, original } from './addresses.ts';
import { writtenValue } from './elements.ts';
import { go } from './navigation.ts';

const real = window.location;
const PARTS = ['origin', 'protocol', 'host', 'hostname', 'port', 'pathname', 'search'] as const;

const standIn = Object.create(Location.prototype, {
  assign: { enumerable: true, value: (value: unknown) => go(value) },
  replace: { enumerable: true, value: (value: unknown) => go(value, 'replace') },
  reload: { enumerable: true, value: () => real.reload() },
  toString: { enumerable: true, value: () => here().href },
  href: { enumerable: true, get: () => here().href, set: go },
  hash: { enumerable: true, get: () => real.hash, set: (value) => Reflect.set(real, 'hash', value) },
  ...Object.fromEntries(
    PARTS.map((part) => [
      part,
      {
        enumerable: true,
        get: () => here()[part],
        set: (value: string) => go(Object.assign(here(), { [part]: value })),
      },
    ]),
  ),
}) as Location;

const isLink = (value: unknown): value is HTMLAnchorElement =>
  value instanceof HTMLAnchorElement || value instanceof HTMLAreaElement;

function addressOf(link: Element): URL | undefined {
  const href = writtenValue(link, 'href');
  return href === null ? undefined : original(href);
}

function read(owner: object, name: string | symbol): unknown {
  const value = Reflect.get(owner, name);
  if (value === real) return standIn;
  if (typeof value !== 'string') return value;
  if (name === 'baseURI' || (name === 'href' && owner instanceof HTMLBaseElement)) return baseAddress();
  if (owner === document && (name === 'URL' || name === 'documentURI')) return here().href;
  return name === 'href' && owner instanceof Element ? (addressOf(owner)?.href ?? value) : value;
}

export const seen = (value: unknown): unknown => (value === real ? standIn : value);

/** Stands for the window, the document or an element while one property is read or set. Anything else is itself. */
export function view(owner: unknown): unknown {
  if (owner === real) return standIn;
  if (owner !== window && owner !== document && !isOwnElement(owner)) return owner;
  return new Proxy(
    {},
    {
      get: (_, name) => read(owner as object, name),
      set: (_, name, value) =>
        Reflect.get(owner as object, name) === real
          ? Reflect.set(standIn, 'href', value)
          : Reflect.set(owner as object, name, value),
    },
  );
}

function isOwnElement(value: unknown): boolean {
  return isLink(value) || value instanceof HTMLLinkElement || value instanceof HTMLBaseElement;
}

/** The target of `location = …`, which may be a variable of that name. */
export const slot = (current: unknown, assign: (value: unknown) => void): { value: unknown } => ({
  set value(value: unknown) {
    if (current === real) go(value);
    else assign(value);
  },
});

/** Scripts compare the parts of a link with those of `location`, and parse addresses with a spare link. */
export function disguiseLinks(): void {
  for (const { prototype } of [HTMLAnchorElement, HTMLAreaElement]) {
    for (const part of PARTS) {
      const { get } = Object.getOwnPropertyDescriptor(prototype, part) as PropertyDescriptor;
      Object.defineProperty(prototype, part, {
        get() {
          return addressOf(this)?.[part] ?? get?.call(this);
        },
      });
    }
  }
  const { origin } = here();
  Object.assign(window, { origin });
  window.postMessage = new Proxy(window.postMessage, {
    apply: (post, self, [message, to, ...rest]) =>
      Reflect.apply(post, self, [message, to === origin ? '*' : to, ...rest]),
  });
}
