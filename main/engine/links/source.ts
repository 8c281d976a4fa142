import { TextDecoder } from '@exodus/bytes/encoding.js';
import { DecodingMode, decodeHTMLAttribute, HtmlEntityDecoder } from 'entities/decode';

/** Stands in a view for any part of a character outside ASCII. */
const FOREIGN = 0x80;
const AMPERSAND = 38;
const ESCAPE = 0x1b;

export const isSpace = (byte: number): boolean =>
  byte <= 32 && (byte === 32 || byte === 10 || byte === 9 || byte === 13 || byte === 12);

/**
 * A document, or a part of one, as the link finders see it. They look for ASCII syntax in `view` and decode only what
 * they find, so the rest of the document keeps its bytes in any encoding.
 */
export interface Source {
  /** A byte below 0x80 here is that ASCII character. */
  readonly view: Buffer;
  /** How many times text written here must be escaped for markup: once in an attribute, twice in a `srcdoc`'s. */
  readonly layers: number;
  text(start: number, end: number): string;
  /** Where a position of the view is in the document's bytes. */
  offset(position: number): number;
}

export const isUtf16 = (encoding: string): boolean => encoding.startsWith('utf-16');

export function openSource(bytes: Buffer, encoding: string): Source {
  const unit = isUtf16(encoding) ? 2 : 1;
  const decoder = encoding === 'utf-8' ? undefined : new TextDecoder(encoding, { ignoreBOM: true });
  return {
    view: viewOf(bytes, encoding),
    layers: 0,
    text: (start, end) =>
      decoder?.decode(bytes.subarray(start * unit, end * unit)) ?? bytes.toString('utf8', start, end),
    offset: (position) => position * unit,
  };
}

export function viewOf(bytes: Buffer, encoding: string): Buffer {
  switch (encoding) {
    case 'utf-16le':
      return narrowed(bytes, 0);
    case 'utf-16be':
      return narrowed(bytes, 1);
    case 'shift_jis':
      return withoutTrailBytes(bytes, (byte) => byte > 0x80 && (byte < 0xa0 || byte >= 0xe0));
    case 'gbk':
    case 'gb18030':
    case 'big5':
    case 'euc-kr':
      return withoutTrailBytes(bytes, (byte) => byte > 0x80);
    case 'iso-2022-jp':
      return withoutShiftedRuns(bytes);
    default:
      return bytes;
  }
}

function narrowed(bytes: Buffer, lowByte: 0 | 1): Buffer {
  const view = Buffer.allocUnsafe(bytes.length >> 1);
  for (let i = 0; i < view.length; i++) {
    view[i] = bytes[2 * i + 1 - lowByte] === 0 ? (bytes[2 * i + lowByte] as number) : FOREIGN;
  }
  return view;
}

/** The second byte of a character may look like a backslash or a brace. */
function withoutTrailBytes(bytes: Buffer, isLead: (byte: number) => boolean): Buffer {
  const view = Buffer.from(bytes);
  for (let i = 0; i < view.length - 1; i++) {
    if (isLead(view[i] as number) && (view[i + 1] as number) >= 0x40) view[++i] = FOREIGN;
  }
  return view;
}

function withoutShiftedRuns(bytes: Buffer): Buffer {
  const view = Buffer.from(bytes);
  let shifted = false;
  for (let i = 0; i < view.length; i++) {
    if (bytes[i] === ESCAPE) {
      shifted = !/^\([BJ]/.test(bytes.toString('latin1', i + 1, i + 3));
      view.fill(FOREIGN, i, Math.min(i + 3, view.length));
    } else if (shifted) view[i] = FOREIGN;
  }
  return view;
}

export function partOf(parent: Source, start: number, end: number, layers = parent.layers): Source {
  return {
    view: parent.view.subarray(start, end),
    layers,
    text: (from, to) => parent.text(start + from, start + to),
    offset: (position) => parent.offset(start + position),
  };
}

/** An attribute's value as the browser reads it, with its character references resolved. */
export function unescapedPartOf(parent: Source, start: number, end: number): Source {
  const raw = partOf(parent, start, end, parent.layers + 1);
  if (!raw.view.includes(AMPERSAND)) return raw;

  const escaped = raw.view.toString('latin1');
  const view = Buffer.allocUnsafe(escaped.length);
  const origins = new Int32Array(escaped.length + 1);
  let character = 0;
  const entities = new HtmlEntityDecoder((codePoint) => {
    character = Math.min(codePoint, FOREIGN);
  });
  let length = 0;
  for (let at = 0; at < escaped.length; ) {
    character = escaped.charCodeAt(at);
    let consumed = 1;
    if (character === AMPERSAND) {
      entities.startEntity(DecodingMode.Attribute);
      const written = entities.write(escaped, at + 1);
      consumed = (written < 0 ? entities.end() : written) || 1;
    }
    origins[length] = at;
    view[length++] = character;
    at += consumed;
  }
  origins[length] = escaped.length;
  return {
    view: view.subarray(0, length),
    layers: raw.layers,
    text: (from, to) => decodeHTMLAttribute(raw.text(origins[from] as number, origins[to] as number)),
    offset: (position) => raw.offset(origins[position] as number),
  };
}

export const wholeText = (source: Source): string => source.text(0, source.view.length);
