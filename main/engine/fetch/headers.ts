import { isUtf8 } from 'node:buffer';
import type { IncomingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';

export const MAX_HEADER_BYTES = 256 * 1024;

/** Headers whose values make no sense joined into a list. */
const SINGLE = new Set(['location', 'content-disposition', 'content-length', 'etag', 'last-modified', 'retry-after']);
const FIELD = /^[\w!#$%&'*+.^`|~-]+:/;
const WELL_FORMED = /^HTTP[ -~]+\r\n(?:[\w-]+:[\t -~\x80-\xff]*\r\n)*\r\n$/;
const CONTROL_BYTES = /[^\t\r\n -~\x80-\xff]|\r(?!\n)/g;

/** Servers put raw bytes in Location: UTF-8 is read as such, and anything else goes back byte for byte. */
function readLocation(value: string): string {
  const bytes = Buffer.from(value, 'latin1');
  if (isUtf8(bytes)) return bytes.toString();
  return value.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** One value for each name, with one character for each byte. Set-Cookie is left out. */
export function flattenHeaders(received: IncomingHttpHeaders): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const name in received) {
    if (name === 'set-cookie' || name === ':status') continue;
    let value = received[name] ?? '';
    if (typeof value !== 'string') {
      value = (name === 'content-type' ? value.at(-1) : SINGLE.has(name) ? value[0] : value.join(', ')) ?? '';
    }
    headers[name] = value.charCodeAt(value.length - 1) > 32 ? value : value.replace(/(?<![ \t])[ \t]+$/, '');
  }
  if (headers.location) headers.location = readLocation(headers.location);
  return headers;
}

/** An HTTP/1 header section as browsers read it: unfolded, and without the lines that mean nothing. */
function repaired(section: string): string {
  const isChunked = /\ntransfer-encoding:/i.test(section);
  if (!isChunked && WELL_FORMED.test(section)) return section;
  const unfolded = section.replace(CONTROL_BYTES, ' ').replace(/\r?\n[ \t]+/g, ' ');
  const [status, ...lines] = unfolded.split(/\r?\n/);
  const fields = lines.filter((line) => FIELD.test(line) && !(isChunked && /^content-length:/i.test(line)));
  return [status, ...fields, '\r\n'].join('\r\n');
}

/** The length of the header section that `bytes` start with, or 0 while its blank line has not come. */
function sectionLength(bytes: Buffer): number {
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) {
    const next = bytes[at + 1] === 13 ? at + 2 : at + 1;
    if (bytes[next] === 10) return next + 1;
  }
  return 0;
}

/** A stray line end or an interim response may come before the real one. */
function preambleLength(bytes: Buffer): number {
  if (bytes[0] === 13 || bytes[0] === 10) return 1;
  return /^HTTP\S+ 1\d\d\b/.test(bytes.toString('latin1', 0, 13)) ? sectionLength(bytes) : 0;
}

/** Puts the next response's headers right on their way from the socket to undici, whose parser forgives nothing. */
export function repairNextHeaders(socket: Socket): void {
  const { push } = Object.getPrototypeOf(socket) as Socket;
  let held: Buffer | undefined;
  socket.push = (chunk: Buffer | null) => {
    if (!chunk) return push.call(socket, null);
    held = held ? Buffer.concat([held, chunk]) : chunk;
    for (let skip = preambleLength(held); skip > 0; skip = preambleLength(held)) held = held.subarray(skip);
    const length = sectionLength(held);
    const isPartial = length === 0 && held.length <= MAX_HEADER_BYTES;
    if (isPartial && 'HTTP/'.startsWith(held.toString('latin1', 0, 5))) return true;
    socket.push = push;
    const section = held.toString('latin1', 0, length);
    const sound = length > 0 ? repaired(section) : section;
    if (sound === section) return socket.push(held);
    // After a malformed response, nothing says where the next one starts.
    socket.push(Buffer.from(sound.replace('\r\n', '\r\nConnection: close\r\n'), 'latin1'));
    return socket.push(held.subarray(length));
  };
}
