import { canonicalType, PDF, ZIP } from '../../../app/rules/type-names.ts';

/**
 * Formats that are told before asking whether the bytes are text: those that open like text, those whose first
 * kilobytes can be mostly text (metadata, a tar's first file), and the commonest, which spare loading file-type.
 * Null leaves the exact type to file-type. Bytes are written as the characters of their Latin-1 view.
 */
const SIGNATURES: [offset: number, bytes: string, type: string | null][] = [
  [0, '\x89PNG\r\n\x1a\n', 'image/png'],
  [0, '\xff\xd8\xff', 'image/jpeg'],
  [0, 'GIF87a', 'image/gif'],
  [0, 'GIF89a', 'image/gif'],
  [8, 'WEBPVP8', 'image/webp'],
  [0, 'wOF2\0', 'font/woff2'],
  [0, 'wOFF\0', 'font/woff'],
  [0, '%PDF-', PDF],
  [0, '%!PS', 'application/postscript'],
  [0, '{\\rtf', 'application/rtf'],
  [0, 'PK\x03\x04', ZIP],
  [0, '\x1f\x8b\x08', 'application/gzip'],
  [0, '\x7fELF', 'application/x-elf'],
  [0, 'MZ\x90\0', 'application/x-msdownload'],
  [257, 'ustar\0', 'application/x-tar'],
  [257, 'ustar  \0', 'application/x-tar'],
  [0, '!<arch>\n', null],
  [0, 'ID3\x02', null],
  [0, 'ID3\x03', null],
  [0, 'ID3\x04', null],
  [0, 'OggS\0', null],
  [0, 'fLaC\0', null],
  [0, '\0asm', null],
  [0, '\x1aE\xdf\xa3', null],
  [0, 'II*\0', null],
  [0, 'MM\0*', null],
];

/** The type, null for a binary format that file-type must name, or undefined without such a signature. */
export function signatureOf(latin1: string): string | null | undefined {
  const found = SIGNATURES.find(([offset, bytes]) => latin1.startsWith(bytes, offset));
  if (found) return found[2];
  return latin1.startsWith('\0\0') && latin1.startsWith('ftyp', 4) ? null : undefined;
}

/** Names binary bytes, or a whole file. Never for text, in which file-type sees MP3s, videos and bitmaps. */
export async function binaryTypeOf(source: Buffer | string): Promise<string | undefined> {
  const { fileTypeFromBuffer, fileTypeFromFile } = await import('file-type');
  // It throws on damaged containers, which are then simply unknown.
  const found = await (typeof source === 'string' ? fileTypeFromFile(source) : fileTypeFromBuffer(source)).catch(
    () => undefined,
  );
  return found && canonicalType(found.mime.replace(/;.*/, ''));
}
