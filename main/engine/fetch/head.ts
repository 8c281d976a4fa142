import { isUtf8 } from 'node:buffer';
import type { Head } from './exchange.ts';

export const MAX_HEADER_BYTES = 256 * 1024;

/** Headers whose values make no sense joined into a list. */
const SINGLE = new Set(['location', 'content-disposition', 'content-length', 'etag', 'last-modified', 'retry-after']);

/** Servers put raw bytes in Location: UTF-8 is read as such, and anything else goes back byte for byte. */
function readLocation(value: string): string {
  const bytes = Buffer.from(value, 'latin1');
  if (isUtf8(bytes)) return bytes.toString();
  return value.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** `fields` alternates names and values, with one character for each byte. */
export function readHead(status: number, fields: string[]): Head {
  const headers: Record<string, string> = {};
  const cookies: string[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const name = (fields[at] as string).toLowerCase();
    const value = (fields[at + 1] ?? '').replace(/(?<![ \t])[ \t]+$/, '');
    if (name === 'set-cookie') cookies.push(value);
    else if (name.startsWith(':')) continue;
    else if (!Object.hasOwn(headers, name) || name === 'content-type') headers[name] = value;
    else if (!SINGLE.has(name)) headers[name] += `, ${value}`;
  }
  if (headers.location) headers.location = readLocation(headers.location);
  return { status, headers, cookies };
}
