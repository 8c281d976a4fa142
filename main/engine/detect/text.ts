import { isUtf8 } from 'node:buffer';

/** Control characters that text has no use for. Tabs, line ends, form feeds and escapes are not among them. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being counted
const CONTROLS = /[^\t-\r\x1a\x1b -\uffff]/g;

/** Which UTF-16 the bytes are in, by their BOM or by opening with two ASCII characters. */
export function utf16Of(head: Uint8Array): 'utf-16le' | 'utf-16be' | undefined {
  const [a, b, c, d] = head;
  const isAscii = (byte = 0): boolean => byte >= 9 && byte < 127;
  if ((a === 0xff && b === 0xfe) || (isAscii(a) && b === 0 && isAscii(c) && d === 0)) return 'utf-16le';
  if ((a === 0xfe && b === 0xff) || (a === 0 && isAscii(b) && c === 0 && isAscii(d))) return 'utf-16be';
  return undefined;
}

/** The head as a string in which ASCII reads right, whatever the charset. */
export function asciiView(head: Buffer): string {
  const utf16 = utf16Of(head);
  return utf16 ? new TextDecoder(utf16).decode(head) : head.toString('latin1');
}

/** Whether the head is text. Stray control bytes are forgiven: one byte in ten of random data is one. */
export function isText(head: Buffer, view: string): boolean {
  const content = view.slice(0, lengthBeforePadding(view));
  if (content === '') return view === '';
  const controls = content.match(CONTROLS)?.length ?? 0;
  // Noise read as UTF-16 has few controls, but is full of broken surrogate pairs and private characters.
  if (utf16Of(head))
    return controls * 100 <= content.length && !/[\ue000-\uf8ff\ufffd].*[\ue000-\uf8ff\ufffd]/s.test(content);
  // Small binary files are a short signature and then zeros, so padding proves nothing after so little.
  if (content.length < view.length - 2 && content.length < 16) return false;
  if (controls * 100 <= content.length) return true;
  // The head may end inside a character.
  const mostlyUtf8 = [0, 1, 2, 3].some((cut) => isUtf8(head.subarray(0, head.length - cut)));
  return mostlyUtf8 && controls <= Math.min(content.length / 6, 2 + content.length / 20);
}

function lengthBeforePadding(view: string): number {
  let length = view.length;
  while (view.charCodeAt(length - 1) === 0) length--;
  return length;
}
