import { createHash } from 'node:crypto';
import { percentDecoded } from '../../../app/rules/spelling.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { type Field, fieldsOf, isContentKey, isSessionKey, isToken, isVolatile } from './query-keys.ts';

/** A comment, a script, a style, a tag or a run of text. Unclosed ones run to the end, which keeps this linear. */
const PIECE = /<!--[\s\S]*?(?:-->|$)|<(script|style)\b[\s\S]*?(?:<\/\1>|$)|<[^<>]*>|[^<]+/gi;
const MOMENT =
  /\b(?:\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d:\d\d(?:[.,]\d+)?|\b1\d{9}(?:\d{3}|\.\d+)?\b(?![./]\w)|\b\d+(?:\.\d+)? ?(?:ms|milliseconds)\b|\b\d+\.\d+ ?s(?:ecs?|econds)?\b/g;
const CLOCK = /\b\d\d?:\d\d\b/g;
const QUERY_FIELD = /([?&;])([\w.[\]-]{1,64})=([^&;#"'\s<>\\]*)/g;
/** A word that stands alone, so is no part of a path, a file name or a query. */
const LONE_WORD = /(?<![\w/.%+-]|[?&;][\w.-]{1,64}=)[\w+-]{8,}(?![\w/+-]|\.\w)/g;
const FORM_SECRET = /\b(value|content|nonce)=(["']?)([\w+/=.:%-]+)/gi;
const HOLDS_SECRET = /type=["']?hidden|csrf|xsrf|nonce|token/i;
const SOURCE = /\s(?:src|srcset|data-src|poster|data)=("[^"]*"|'[^']*'|[^\s>]+)/i;
const BLANK = '\0';

export interface Page {
  address: Address;
  body: Buffer;
}

/** One character a byte, which is enough for comparing and leaves markup readable in any charset. */
const textOf = (body: Buffer): string => body.toString('latin1');
const asBytes = (text: string): string => textOf(Buffer.from(text));
const hashOf = (text: string): string => createHash('sha1').update(text, 'latin1').digest('base64');
const withoutTokens = (text: string): string => text.replace(LONE_WORD, (word) => (isToken(word) ? BLANK : word));

/** Matches any of `texts` standing whole, in the spellings a page may give them. */
function echoesOf(texts: string[], before: string, after: string): RegExp {
  const spellings = texts
    .filter((text) => text && text.length < 2000)
    .flatMap((text) => [text, encodeURIComponent(text), percentDecoded(text)])
    .flatMap((text) => [text, text.replaceAll('&', '&amp;')])
    .map(asBytes)
    .sort((a, b) => b.length - a.length);
  return new RegExp(
    `(?<!${before})(?:${[...new Set(spellings)].map(RegExp.escape).join('|') || '(?!)'})(?!${after})`,
    'g',
  );
}

function addressEchoes(addresses: string[]): RegExp {
  const forms = addresses.flatMap((address) => {
    const { pathname, search } = new URL(address);
    return [address, pathname + search];
  });
  return echoesOf(forms, '[\\w/<.%-]', '[\\w/?&%>-]|\\.\\w');
}

/** Blanks the values of `keys`, and of session keys, in the addresses within `text`. */
const withoutValues = (text: string, keys: string[]): string =>
  text.replace(QUERY_FIELD, (field, lead: string, key: string) =>
    isSessionKey(key) || keys.includes(key) ? `${lead}${key}=` : field,
  );

function tagEssence(tag: string, keys: string[]): string {
  if (!tag.includes('=')) return tag;
  // In a picture's address a key may choose the picture; only a session key is known not to.
  const plain = withoutValues(tag, SOURCE.test(tag) ? [] : keys);
  if (!HOLDS_SECRET.test(plain)) return withoutTokens(plain);
  const name = /\bname=["']?([\w.-]+)/i.exec(plain)?.[1] ?? '';
  const isSecret = (value: string): boolean => isSessionKey(name) || keys.includes(name) || value.length >= 8;
  const blanked = plain.replace(FORM_SECRET, (whole, attribute: string, _quote, value: string) =>
    attribute === 'nonce' || isSecret(value) ? attribute : whole,
  );
  return withoutTokens(blanked);
}

/** A page's markup without what changes from one request to the next, and without the values of `keys` in its links. */
function essence(source: string, keys: string[], lenient: boolean): string {
  return source.replace(MOMENT, BLANK).replace(PIECE, (piece) => {
    if (piece.startsWith('<!--')) return '';
    if (piece.startsWith('<')) return tagEssence(piece, keys);
    return lenient ? withoutTokens(piece).replace(CLOCK, BLANK) : piece;
  });
}

/** What is needed to compare a page with one whose address differs in some fields. */
export interface Fingerprint {
  /** Of the page with those fields blanked in its links. */
  plain: string;
  /** The same, with their values also blanked wherever else they stand, and how often they do. */
  unechoed: string;
  echoes: number;
}

/**
 * "Item 7" at `?id=7` is an echo too, but it is the page's substance. So echoes and stray tokens in the text
 * are overlooked only where the fields look like a session's.
 */
export function fingerprint({ address, body }: Page, fields: Field[], addresses: Address[] = [address]): Fingerprint {
  const lenient = fields.every(isVolatile);
  const keys = fields.map(({ key }) => key).filter((key) => !isContentKey(key));
  // A link to the page itself reads the same whether it has the page's own id or a fresh one.
  const selfLinks = addressEchoes(addresses.map((own) => withoutValues(own, keys)));
  const text = essence(textOf(body).replace(addressEchoes(addresses), BLANK), keys, lenient).replace(selfLinks, BLANK);
  const plain = hashOf(text);
  const values = lenient ? fields.map(({ value }) => value) : [];
  // A value inside an address that is still there names another file.
  const parts = text.split(echoesOf(values, '[\\w/.%-]|[?&;][\\w.-]{1,64}=', '[\\w/-]|\\.\\w'));
  return { plain, unechoed: parts.length > 1 ? hashOf(parts.join(BLANK)) : plain, echoes: parts.length - 1 };
}

export const agree = (a: Fingerprint, b: Fingerprint): boolean => a.plain === b.plain || a.unechoed === b.unechoed;

/** Whether two pages differ only in echoes of their addresses, in tokens and in times. */
export function sameSubstance(a: Page, b: Page): boolean {
  if (a.body.equals(b.body)) return true;
  const [first, second] = [new URL(a.address), new URL(b.address)];
  const keys = [...new Set([...first.searchParams.keys(), ...second.searchParams.keys()])].filter(
    (key) => first.searchParams.getAll(key).join() !== second.searchParams.getAll(key).join(),
  );
  const print = (page: Page, own: URL, other: URL): Fingerprint => {
    const fields = keys.map((key) => ({ key, value: own.searchParams.get(key) ?? other.searchParams.get(key) ?? '' }));
    return fingerprint(page, fields, [a.address, b.address]);
  };
  return agree(print(a, first, second), print(b, second, first));
}

/** What a reader sees: a page's runs of text, and the addresses of what it embeds. */
export function appearance(source: string): { text: string[]; embeds: string[] } {
  const seen = { text: [] as string[], embeds: [] as string[] };
  for (const [piece, code] of source.matchAll(PIECE)) {
    if (code || piece.startsWith('<!--')) continue;
    const found = piece.startsWith('<') ? SOURCE.exec(piece)?.[1] : piece.trim();
    if (found) seen[piece.startsWith('<') ? 'embeds' : 'text'].push(found);
  }
  return seen;
}

/** Equal for pages that read the same but for echoes of their own address, tokens and times. */
export function likeness(address: Address, body: Buffer, charset?: string): string {
  const source = /^utf-?16/i.test(charset ?? '') ? textOf(body).replaceAll('\0', '') : textOf(body);
  const { text, embeds } = appearance(source);
  const echoes = addressEchoes([address]);
  const sessionValues = fieldsOf(new URL(address)).filter(isVolatile);
  const words = text
    .join('\n')
    .replace(echoes, BLANK)
    .replace(
      echoesOf(
        sessionValues.map(({ value }) => value),
        '\\w',
        '\\w',
      ),
      BLANK,
    );
  const pictures = embeds.map((embed) => tagEssence(embed.replace(echoes, BLANK), []));
  return hashOf(withoutTokens([words, ...pictures].join('\n').replace(MOMENT, BLANK)).replace(CLOCK, BLANK));
}
