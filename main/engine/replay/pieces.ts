import { isUtf8 } from 'node:buffer';
import { JAVASCRIPT } from '../../../app/rules/type-names.ts';
import { charsetOf } from '../links/charset.ts';
import { openSource, wholeText } from '../links/source.ts';
import { type Piece, RUNTIME } from './format.ts';
import { rewriteScript } from './rewrite-script.ts';

/** A response as the site sent it, with the type that it was found to have. */
export interface Received {
  url: string;
  type: string;
  headers: Record<string, string>;
  body: Buffer;
  charset?: string;
  /** That of the page that uses it, which a script without one of its own is read in. */
  pageEncoding?: string;
}

/** Besides the type, scripts read where the next batch is and how many there are. */
const READ_BY_SCRIPTS = /^(content-type|link)$|total|count|page|next|cursor/;

/** The mark makes it UTF-8 in a page of any encoding. */
export const callingRuntime = (method: 'deliver' | 'revive' | 'start', data: unknown): string =>
  `\ufeff${RUNTIME}.${method}(${JSON.stringify(data)})\n`;

function contentOf({ url, type, body, charset, pageEncoding }: Received): Pick<Piece, 'text' | 'base64'> {
  if (type === JAVASCRIPT) {
    const code = wholeText(openSource(body, charsetOf(body, 'script', charset, pageEncoding).encoding));
    return { text: rewriteScript(code.replace(/^\ufeff/, ''), url) };
  }
  return isUtf8(body) && !body.includes(0) ? { text: body.toString() } : { base64: body.toString('base64') };
}

export function pieceOf(received: Received): string {
  const kept = Object.entries(received.headers).filter(([name]) => READ_BY_SCRIPTS.test(name));
  const headers = { 'content-type': received.type, ...Object.fromEntries(kept) };
  if (received.type === JAVASCRIPT) headers['content-type'] = JAVASCRIPT;
  return callingRuntime('deliver', { url: received.url, headers, ...contentOf(received) } satisfies Piece);
}
