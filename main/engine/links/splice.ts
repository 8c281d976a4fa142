import type { Scan } from './scan.ts';
import { escapeAddress, Syntax, syntaxOf } from './syntax.ts';

type Spliceable = Pick<Scan, 'references' | 'encoding' | 'spans' | 'texts'>;

/** A span is its start, its end, its reference (or `~index` of a fixed text) and its context. */
export const SPAN_SIZE = 4;
/** The only text written that is not ASCII. */
const BYTE_ORDER_MARK = '\ufeff';

/**
 * Rewrites the links of a scanned document and makes its fixed edits. Every other byte stays. `replacements` has an
 * ASCII address for each reference, or `undefined` to leave it. Returns `bytes` itself if nothing changes.
 */
export function splice(bytes: Buffer, scan: Spliceable, replacements: readonly (string | undefined)[]): Buffer {
  const { spans, encoding } = scan;
  const unit = encoding.startsWith('utf-16') ? 2 : 1;
  const textFor = spanWriter(scan, replacements);

  const changed: number[] = [];
  const texts: string[] = [];
  let size = bytes.length;
  for (let span = 0, reached = 0; span < spans.length; span += SPAN_SIZE) {
    const start = spans[span] as number;
    // A span inside a tag that was taken out is gone with it.
    const text = start < reached ? undefined : textFor(spans[span + 2] as number, spans[span + 3] as number);
    const end = spans[span + 1] as number;
    if (text === undefined || (unit === 1 && spells(bytes, start, end, text))) continue;
    reached = end;
    size += (text === BYTE_ORDER_MARK && unit === 1 ? 3 : text.length * unit) - (end - start);
    changed.push(span);
    texts.push(text);
  }
  if (changed.length === 0) return bytes;

  const result = Buffer.allocUnsafe(size);
  let read = 0;
  let written = 0;
  for (let i = 0; i < changed.length; i++) {
    const span = changed[i] as number;
    written = copy(bytes, read, spans[span] as number, result, written);
    written = write(texts[i] as string, encoding, result, written);
    read = spans[span + 1] as number;
  }
  copy(bytes, read, bytes.length, result, written);
  return result;
}

/** Gives a span's new text, or `undefined` if it stays. A reference is escaped once, however often it occurs. */
function spanWriter({ references, texts }: Spliceable, replacements: readonly (string | undefined)[]) {
  const contexts = new Int32Array(references.length).fill(-1);
  const escaped = new Array<string | undefined>(references.length);
  return (subject: number, context: number): string | undefined => {
    if (subject < 0) return texts[~subject];
    if (contexts[subject] !== context) {
      const address = replacements[subject];
      const stays =
        address === undefined || (address === references[subject]?.value && syntaxOf(context) !== Syntax.specifier);
      escaped[subject] = stays ? undefined : escapeAddress(address, context);
      contexts[subject] = context;
    }
    return escaped[subject];
  };
}

function spells(bytes: Buffer, start: number, end: number, text: string): boolean {
  if (end - start !== text.length) return false;
  for (let i = 0; i < text.length; i++) if (bytes[start + i] !== text.charCodeAt(i)) return false;
  return true;
}

/** Below this length a loop beats the cost of a call into native code. */
const SHORT_COPY = 64;

function copy(from: Buffer, start: number, end: number, to: Buffer, position: number): number {
  if (end - start > SHORT_COPY) return position + from.copy(to, position, start, end);
  let at = position;
  for (let i = start; i < end; i++) to[at++] = from[i] as number;
  return at;
}

function write(text: string, encoding: string, to: Buffer, position: number): number {
  let at = position;
  if (encoding === 'utf-16le') return at + to.write(text, at, 'utf16le');
  if (encoding === 'utf-16be') return at + Buffer.from(text, 'utf16le').swap16().copy(to, at);
  if (text === BYTE_ORDER_MARK) return at + to.write(text, at);
  for (let i = 0; i < text.length; i++) to[at++] = text.charCodeAt(i);
  return at;
}
