/** How an address is written where it stands. */
export const Syntax = { plain: 0, srcset: 1, css: 2, string: 3, specifier: 4 } as const;
export type Syntax = (typeof Syntax)[keyof typeof Syntax];

/** A syntax and its layers of markup escaping, as one small number. */
export const contextOf = (syntax: Syntax, layers: number): number => syntax | (layers << 3);
export const syntaxOf = (context: number): Syntax => (context & 7) as Syntax;

/** A module specifier that is an address. The others are names that an import map gives a meaning. */
export const isAddressSpecifier = (specifier: string): boolean => /^(\.{0,2}\/|https?:)/i.test(specifier);

const NEEDS_NO_ESCAPE = /^[\w./:%?=~+@-]*$/;
const STRING_ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '\n': '', '\r': '' };

const hex = (character: string, width: number): string =>
  character.charCodeAt(0).toString(16).toUpperCase().padStart(width, '0');
const percentEscape = (character: string): string => `%${hex(character, 2)}`;

function characterOf(digits: string): string {
  const codePoint = Number.parseInt(digits, 16);
  return codePoint > 0 && codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : '\ufffd';
}

export function unescapeAddress(text: string, syntax: Syntax): string {
  if (syntax === Syntax.plain || syntax === Syntax.srcset || !text.includes('\\')) return text;
  if (syntax === Syntax.css) {
    return text.replace(/\\(?:([\da-f]{1,6})(?:\r\n|\s)?|(.|$))/gis, (_, digits, other) =>
      digits ? characterOf(digits) : other,
    );
  }
  return text.replace(/\\(?:x([\da-f]{2})|u([\da-f]{4})|u\{([\da-f]+)\}|(.|$))/gis, (_, two, four, any, other) =>
    other === undefined ? characterOf(two ?? four ?? any) : (STRING_ESCAPES[other] ?? other),
  );
}

/** Writes an ASCII address so that it can end neither the string, the attribute nor the element around it. */
export function escapeAddress(address: string, context: number): string {
  const syntax = syntaxOf(context);
  let text = syntax === Syntax.specifier && !isAddressSpecifier(address) ? `./${address}` : address;
  if (NEEDS_NO_ESCAPE.test(text)) return text;

  text = text.replace(/[\0- "<>]/g, percentEscape);
  if (syntax === Syntax.srcset) text = text.replace(/^,|,$/g, percentEscape);
  else if (syntax === Syntax.css) text = text.replace(/[\\'()]/g, '\\$&');
  else if (syntax !== Syntax.plain) text = text.replace(/[\\'`]|\$(?=\{)/g, (character) => `\\u${hex(character, 4)}`);
  for (let layers = context >> 3; layers > 0; layers--) text = text.replaceAll('&', '&amp;').replaceAll("'", '&#39;');
  return text;
}

/** Resolves one address against another, when both may still be relative. */
export function joinAddress(base: string, value: string): string {
  if (URL.canParse(value, base)) return new URL(value, base).href;
  if (/^(\/|https?:)/i.test(value)) return value;
  // `./` keeps the result from passing for a link that is right as written.
  return `${base.startsWith('/') ? '' : './'}${base.slice(0, base.lastIndexOf('/') + 1)}${value}`;
}
