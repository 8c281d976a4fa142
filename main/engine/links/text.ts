import { decodeHTML } from 'entities/decode';
import { charsetOf } from './charset.ts';
import { isSpace, openSource } from './source.ts';
import { BLOCKS, tidyText, visibleDialect, visibleTags } from './visible.ts';

export interface PageText {
  title: string;
  /** What a reader sees, one block a line. */
  text: string;
  lang?: string;
}

const TEXT = visibleDialect(['html'], ['lang', 'xml:lang']);
const [NEWLINE, SPACE] = [10, 32];

/** One page is read at a time, so all but the longest texts gather in the same memory. */
const GATHERED = Buffer.allocUnsafeSlow(2 ** 19);

/** Gathers UTF-8 text as bytes, which is several times quicker than joining a page's many short strings. */
class Lines {
  #bytes = GATHERED;
  #length = 0;
  /** The white space that is due before the next character, or 0. */
  #gap = 0;

  add(from: Buffer, start: number, end: number, keepLines: boolean): void {
    const needed = this.#length + end - start + 1;
    if (needed > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * needed);
    const bytes = this.#bytes;
    let length = this.#length;
    let gap = this.#gap;
    for (let at = start; at < end; at++) {
      const byte = from[at] as number;
      if (isSpace(byte)) {
        gap = keepLines && byte === NEWLINE ? NEWLINE : gap || SPACE;
        continue;
      }
      if (gap) bytes[length++] = gap;
      gap = 0;
      bytes[length++] = byte;
    }
    this.#length = length;
    this.#gap = gap;
  }

  endLine(): void {
    this.#gap = NEWLINE;
  }

  /** References, and characters outside ASCII, may be white space too. */
  text(): string {
    return decodeHTML(this.#bytes.toString('utf8', 0, this.#length))
      .replace(/[^\S \n]/g, ' ')
      .replace(/[ \n]{2,}/g, (space) => (space.includes('\n') ? '\n' : ' '))
      .trim();
  }
}

export function pageText(bytes: Buffer, charset?: string): PageText {
  const { encoding } = charsetOf(bytes, 'html', charset);
  const source = openSource(bytes, encoding);
  const lines = new Lines();
  let title: string | undefined;
  let lang: string | undefined;
  let preformatted = false;

  const add = (start: number, end: number): void => {
    const decoded = encoding === 'utf-8' ? undefined : Buffer.from(source.text(start, end));
    if (decoded) lines.add(decoded, 0, decoded.length, preformatted);
    else lines.add(bytes, start, end, preformatted);
  };

  for (const { tag, next } = visibleTags(source, TEXT); next(); ) {
    if (tag.start > tag.textStart) add(tag.textStart, tag.start);
    if (tag.name === '') continue;
    if (BLOCKS.has(tag.name)) {
      lines.endLine();
      if (tag.name === 'pre') preformatted = !tag.closing;
    } else if (tag.closing) continue;
    else if (tag.name === 'title' && tag.svgDepth === 0) title ??= tidyText(source.text(tag.end, tag.contentEnd));
    else if (tag.name === 'html') lang ??= tag.keyword('lang') || tag.keyword('xml:lang') || undefined;
    else if (tag.name === 'xmp' || tag.name === 'plaintext') add(tag.end, tag.contentEnd);
  }
  return { title: title ?? '', text: lines.text(), lang };
}
