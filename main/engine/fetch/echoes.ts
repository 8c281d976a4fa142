import { TokenMask } from './address-tokens.ts';
import type { Reply } from './reply.ts';
import { basicAuthorization, credentialHeaders, headerBytes, type Secrets } from './secrets.ts';

type Headers = Record<string, string>;

/** What updating, rendering, reading and replaying an archive go by. */
const NEEDED =
  /^(?:content-(?:type|length|encoding|language|disposition|range)|transfer-encoding|accept-ranges|etag|last-modified|date|expires|cache-control|vary|location|refresh|link|access-control-(?:allow-(?:origin|credentials)|expose-headers)|x-content-type-options|x-robots-tag|memento-datetime)$/;
/** Scripts page through lists by headers such as `X-Total-Count`. */
const COUNT = /total|count|page/;
/** A reply cannot be followed or read without these. */
const VITAL = /^(?:location|content-(?:type|length|encoding|range))$/;
const SHORTEST_SECRET = 6;
/** Shorter cookies are preferences. */
const SHORTEST_SESSION = 12;

export const isText = (type = ''): boolean => /^text\/|json|xml(?:;|$)|script/i.test(type);

/** The response headers that a copy keeps. Any other may be a credential that the site echoes or renews. */
export const neededHeaders = (headers: Headers): Headers =>
  Object.fromEntries(
    Object.entries(headers).filter(
      ([name, value]) => NEEDED.test(name) || (COUNT.test(name) && /^\d{1,9}$/.test(value)),
    ),
  );

function secretTexts(secrets: Secrets): string[] {
  const words = credentialHeaders(secrets).flatMap(([name, text]) => {
    const value = headerBytes(text);
    if (name.toLowerCase() !== 'cookie') return [value.replace(/^\w+ +/, '')];
    return value.split(/; */).flatMap((pair) => [pair, pair.slice(pair.indexOf('=') + 1)].filter(isSessionSized));
  });
  const passwords = Object.values(secrets.credentials).flatMap((login) => [
    headerBytes(login.slice(login.indexOf(':') + 1)),
    basicAuthorization(login).replace('Basic ', ''),
  ]);
  const sessions = secrets.cookies.map(({ value }) => value).filter(isSessionSized);
  return [...words, ...passwords, ...sessions].filter(({ length }) => length >= SHORTEST_SECRET);
}

const isSessionSized = (value: string): boolean => value.length >= SHORTEST_SESSION && !value.includes('://');

/** Takes the user's secrets out of what a site sends back. */
export class Echoes {
  readonly #texts: string[];
  readonly mask: TokenMask | undefined;

  constructor(secrets: Secrets) {
    const { tokens = {} } = secrets;
    this.#texts = secretTexts(secrets);
    this.mask = Object.keys(tokens).length > 0 ? new TokenMask(tokens) : undefined;
  }

  /** Changes `headers` in place. */
  cleanHeaders(headers: Headers): void {
    if (this.#texts.length === 0 && !this.mask) return;
    for (const [name, value] of Object.entries(headers)) {
      const isEcho = (part: string): boolean => this.#texts.some((text) => part.includes(text));
      if (name === 'content-type') headers[name] = value.replace(/;[^;]*/g, (part) => (isEcho(part) ? '' : part));
      else if (!VITAL.test(name) && isEcho(value)) delete headers[name];
      else if (this.mask) headers[name] = this.mask.hide(value);
    }
  }

  /** Makes a text reply read with stand-ins for its tokens, so that its links still work and nothing saved holds one. */
  cleanBody(reply: Reply): void {
    const { mask } = this;
    if (!mask || reply.status === 206 || !isText(reply.headers['content-type'])) return;
    const read = reply.read.bind(reply);
    let rest = '';
    let hasEnded = false;
    delete reply.headers['content-length'];
    reply.packed = () => undefined;
    reply.read = async () => {
      while (!hasEnded) {
        const chunk = await read();
        hasEnded = chunk === null;
        const text = rest + (chunk?.toString('latin1') ?? '');
        const part = mask.hideUpTo(text, hasEnded ? text.length : text.length - mask.reach);
        rest = part.rest;
        if (part.hidden) return Buffer.from(part.hidden, 'latin1');
      }
      return null;
    };
  }
}
