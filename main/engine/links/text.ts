import { charsetOf } from './charset.ts';
import { openSource } from './source.ts';
import { BLOCKS, tidyText, visibleDialect, visibleTags } from './visible.ts';

export interface PageText {
  title: string;
  /** What a reader sees, one block a line. */
  text: string;
  lang?: string;
}

const TEXT = visibleDialect(['html'], ['lang', 'xml:lang']);

export function pageText(bytes: Buffer, charset?: string): PageText {
  const source = openSource(bytes, charsetOf(bytes, 'html', charset).encoding);
  // One string to cut from is far quicker than decoding each piece, and most pieces are ASCII.
  const ascii = source.view.toString('latin1');
  const lines: string[] = [];
  let line = '';
  let title: string | undefined;
  let lang: string | undefined;
  let preformatted = false;

  const endLine = () => {
    for (const part of preformatted ? line.split('\n') : [line]) {
      const text = tidyText(part);
      if (text) lines.push(text);
    }
    line = '';
  };

  for (const { tag, next } = visibleTags(source, TEXT); next(); ) {
    if (tag.start > tag.textStart) {
      const piece = ascii.slice(tag.textStart, tag.start);
      line += /[\x80-\xff]/.test(piece) ? source.text(tag.textStart, tag.start) : piece;
    }
    if (BLOCKS.has(tag.name)) {
      if (line) endLine();
      if (tag.name === 'pre') preformatted = !tag.closing;
    } else if (tag.closing) continue;
    else if (tag.name === 'title' && tag.svgDepth === 0) title ??= tidyText(source.text(tag.end, tag.contentEnd));
    else if (tag.name === 'html') lang ??= tag.keyword('lang') || tag.keyword('xml:lang') || undefined;
    else if (tag.name === 'xmp' || tag.name === 'plaintext') line += source.text(tag.end, tag.contentEnd);
  }
  endLine();
  return { title: title ?? '', text: lines.join('\n'), lang };
}
