const BLANK = /[\s\0]+|\xef\xbb\xbf/y;

/** What PHP prints ahead of the real content, as HTML or as plain text. */
const PHP_WARNING =
  /(?:<br ?\/?>\s*)?(?:PHP )?(?:<b>)?(?:Warning|Notice|Deprecated|Strict Standards)(?:<\/b>)?: .{0,1000}? on line (?:<b>)?\d+(?:<\/b>)?(?:<br ?\/?>)?/sy;

const COMMENT_OR_INSTRUCTION = /<!--.*?-->|<\?[^>]*>/sy;

function skipAll(text: string, patterns: RegExp[]): string {
  let at = 0;
  const skips = (pattern: RegExp): boolean => {
    pattern.lastIndex = at;
    if (!pattern.test(text)) return false;
    at = pattern.lastIndex;
    return true;
  };
  while (patterns.some(skips));
  return text.slice(at);
}

/** The text after blank space, BOMs and a server's warnings. */
export const afterNoise = (text: string): string => skipAll(text, [BLANK, PHP_WARNING]);

/** The name of the first element or the doctype, in lower case and without a prefix, if the text opens with one. */
export function rootOf(text: string): string | undefined {
  const start = skipAll(text, [BLANK, PHP_WARNING, COMMENT_OR_INSTRUCTION]);
  return /^<(?:!doctype\s+)?(?:[\w.-]+:)?([a-z][\w.-]*)(?=[\s/>[])/i.exec(start)?.[1]?.toLowerCase();
}

const HTML_ELEMENTS = new Set(
  `html head body title meta link base script noscript style frameset iframe div span p br hr a b i u em strong font
  center h1 h2 h3 h4 h5 h6 pre code table tbody thead tr td ul ol li dl img form input select option button label
  header footer main nav section article aside figure blockquote details template small video audio`.split(/\s+/),
);

/** Whether a document that opens with this element is HTML, or a fragment of it. */
export const isHtmlElement = (name: string): boolean => HTML_ELEMENTS.has(name);

/** Whether a whole page starts somewhere in the text, as it does after a script's stray output. */
export const holdsPage = (text: string): boolean => /<!doctype html|<html[\s>]/i.test(text);
