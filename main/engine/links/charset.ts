import { isAscii, isUtf8 } from 'node:buffer';
import { getBOMEncoding, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { isUtf16, viewOf } from './source.ts';
import { Dialect, TagReader } from './tag-reader.ts';
import { wordSet } from './vocabulary.ts';

export type Format = 'html' | 'xml' | 'css' | 'script' | 'manifest' | 'playlist' | 'dash';

/** A change to a document's bytes that does not depend on where its links lead. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

export interface Charset {
  encoding: string;
  /** Makes the file say what only the header said. */
  mend?: Edit;
}

/** What a document says of its own encoding, and the edit that would make it say another. */
interface Declaration {
  encoding?: string;
  saying(encoding: string): Edit;
}

const HEAD_TAGS = wordSet('html head meta title link base script style noscript object template');
const HEAD = new Dialect(HEAD_TAGS, ['charset', 'http-equiv', 'content']);
/** Browsers look this far for a declaration, and further while the head lasts. */
const PRESCAN_BYTES = 1024;

const BYTE_ORDER_MARK: Edit = { start: 0, end: 0, text: '\ufeff' };

/**
 * The encoding that a browser reads the document in: the byte order mark decides, then the header, then the text, and
 * for a stylesheet the page that uses it.
 */
export function charsetOf(bytes: Buffer, format: Format, header?: string, pageEncoding?: string): Charset {
  const marked = getBOMEncoding(bytes);
  if (marked) return { encoding: marked };

  const sent = encodingNamed(header);
  const declaration = declarationIn(bytes, format, sent);
  if (!sent) {
    if (declaration?.encoding || isUtf8(bytes)) return { encoding: declaration?.encoding ?? 'utf-8' };
    const inherited = declaredEncoding(pageEncoding);
    return inherited ? { encoding: inherited, mend: declaration?.saying(inherited) } : { encoding: 'windows-1252' };
  }
  // On disk a script is read in its page's encoding, and has only the mark to say otherwise.
  const isMisread = format === 'script' && sent === 'utf-8' && (pageEncoding ?? sent) !== sent;
  if (isMisread) return { encoding: sent, mend: BYTE_ORDER_MARK };
  if (!declaration || declaration.encoding === sent) return { encoding: sent };
  return { encoding: sent, mend: isUtf16(sent) ? BYTE_ORDER_MARK : declaration.saying(sent) };
}

export const readsAsAscii = (bytes: Buffer, encoding: string): boolean =>
  !isUtf16(encoding) && encoding !== 'iso-2022-jp' && isAscii(bytes);

function encodingNamed(label: string | undefined): string | undefined {
  const name = label && normalizeEncoding(label);
  if (name === 'x-user-defined') return 'windows-1252';
  return name && name !== 'replacement' ? name : undefined;
}

/** A declaration that can be read as ASCII is not in UTF-16, whatever it says. */
function declaredEncoding(label: string | undefined): string | undefined {
  const name = encodingNamed(label);
  return name && isUtf16(name) ? 'utf-8' : name;
}

function declarationIn(bytes: Buffer, format: Format, sent: string | undefined): Declaration | undefined {
  if (format === 'html') return htmlDeclaration(sent === 'iso-2022-jp' ? viewOf(bytes, sent) : bytes);
  if (format === 'xml') return xmlDeclaration(bytes);
  return format === 'css' ? cssDeclaration(bytes) : undefined;
}

function cssDeclaration(bytes: Buffer): Declaration {
  const [rule = '', label] = /^@charset "([^"]*)";/.exec(bytes.toString('latin1', 0, 100)) ?? [];
  return {
    encoding: declaredEncoding(label),
    saying: (encoding) => ({ start: 0, end: rule.length, text: `@charset "${encoding}";` }),
  };
}

function xmlDeclaration(bytes: Buffer, unsaid: string | null = 'utf-8'): Declaration {
  const [prolog = ''] = /^<\?xml\s[^>]*>/.exec(bytes.toString('latin1', 0, 200)) ?? [];
  return {
    encoding: declaredEncoding(/encoding\s*=\s*["']([^"']*)/.exec(prolog)?.[1]) ?? unsaid ?? undefined,
    saying: (encoding) => ({ start: 0, end: prolog.length, text: `<?xml version="1.0" encoding="${encoding}"?>` }),
  };
}

function htmlDeclaration(bytes: Buffer): Declaration {
  const replacing = (start: number, end: number) => (encoding: string) => ({
    start,
    end,
    text: `<meta charset="${encoding}">`,
  });
  // Anything put before the doctype would switch the page to quirks mode.
  let headStart = 0;
  let inProlog = true;
  for (const tag = new TagReader(bytes, HEAD); tag.next(); ) {
    const isElement = tag.nameEnd > tag.start;
    if (isElement && tag.start > PRESCAN_BYTES && !HEAD_TAGS.has(tag.name)) break;
    if (tag.name === 'meta' && !tag.closing) {
      const encoding = declaredEncoding(labelIn(tag));
      if (encoding) return { encoding, saying: replacing(tag.start, tag.end) };
    }
    if (!inProlog) continue;
    const opensPage = isElement
      ? tag.name === 'html' || tag.name === 'head'
      : /^<(!doctype|\?xml)/i.test(bytes.toString('latin1', tag.start, tag.start + 9));
    if (opensPage) headStart = tag.end;
    inProlog = !isElement || tag.name === 'html';
  }
  return { encoding: xmlDeclaration(bytes, null).encoding, saying: replacing(headStart, headStart) };
}

function labelIn(meta: TagReader): string | undefined {
  const content = meta.keyword('http-equiv') === 'content-type' ? meta.keyword('content') : undefined;
  return meta.keyword('charset') ?? content?.match(/charset\s*=\s*["']?([^\s"';]+)/)?.[1];
}
