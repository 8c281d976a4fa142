import { useOfPlainAddress } from './asset-names.ts';
import { findInCss } from './css.ts';
import { type Findings, NONE, type Role, roleOf } from './findings.ts';
import { findInJsonData } from './json.ts';
import { isSpace, type Source, wholeText } from './source.ts';
import { Syntax } from './syntax.ts';

const [OPEN_PAREN, CLOSE_PAREN, COMMA] = [40, 41, 44];
/** The names that lazy loaders use for the address they later move into `src`. */
const LAZY_SOURCE = /^data-(lazy-?|original-)?(src|original|lazy|lazyload|echo)$/;
const LAZY_PICTURE = /^data-(lazy-)?(bg|background|background-image|bg-image|poster)$/;

/** An address in a `srcset` runs to the next space, so it may hold commas. */
export function findInSrcset(value: Source, findings: Findings, role: Role): void {
  const { view } = value;
  for (let at = 0; at < view.length; at++) {
    if (isSpace(view[at] as number) || view[at] === COMMA) continue;
    const start = at;
    while (at < view.length && !isSpace(view[at] as number)) at++;
    let end = at;
    while (view[end - 1] === COMMA) end--;
    findings.add(value, start, end, role, Syntax.srcset);
    if (end < at) continue;
    for (let bracketed = false; at < view.length && (bracketed || view[at] !== COMMA); at++) {
      if (view[at] === OPEN_PAREN || view[at] === CLOSE_PAREN) bracketed = view[at] === OPEN_PAREN;
    }
  }
}

/** Reads `5; url='next.html'`. Returns the reference's index if the page is left at once. */
export function findInRefresh(value: Source, findings: Findings): number {
  const content = value.view.toString('latin1');
  const lead = /^\s*([\d.]+)(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(["']?)/i.exec(content);
  if (!lead) return NONE;
  const [{ length: start }, delay = '', quote] = lead;
  const closingQuote = quote ? content.indexOf(quote, start) : -1;
  const index = findings.add(
    value,
    start,
    closingQuote < 0 ? content.length : closingQuote,
    roleOf('page'),
    Syntax.plain,
  );
  return Number.parseFloat(delay) < 1 ? index : NONE;
}

/** An attribute that only the site's scripts give a meaning. `sourceRole` is the role of the element's own `src`. */
export function findInData(name: string, value: Source, findings: Findings, sourceRole?: Role): void {
  const text = wholeText(value).trim();
  const add = (role: Role) => findings.add(value, 0, value.view.length, role, Syntax.plain);
  if (/^(\{\s*"|\[\s*["{[])/.test(text)) findInJsonData(value, findings);
  else if (/\burl\(/i.test(text)) findInCss(value, findings, 'tentative');
  else if (/[{}<>]/.test(text)) return;
  else if (/(src-?|bg)set$/.test(name))
    findInSrcset(value, findings, roleOf('image', sourceRole ? 'link' : 'tentative'));
  else if (sourceRole && LAZY_SOURCE.test(name)) add(sourceRole);
  else {
    const use =
      useOfPlainAddress(text) ?? (LAZY_PICTURE.test(name) && /^(https?:)?\//.test(text) ? 'image' : undefined);
    if (use) add(roleOf(use, 'tentative'));
  }
}

const WIDTH_SLOT = /\{width\}|%7Bwidth%7D/gi;
const [USUAL_WIDTH, GREATEST_WIDTH] = [1024, 2048];

/**
 * A lazy loader fills in `{width}` from a list, to suit the screen. One large size is saved, and takes the pattern's
 * place. Returns false for a value that has no such slot.
 */
export function findInWidthPattern(value: Source, findings: Findings, listOfWidths: () => string): boolean {
  const pattern = wholeText(value).trim();
  if (pattern.search(WIDTH_SLOT) < 0 || /\s/.test(pattern)) return false;
  const widths = (listOfWidths().match(/\d+/g) ?? [USUAL_WIDTH]).map(Number).sort((a, b) => a - b);
  const width = widths.findLast((each) => each <= GREATEST_WIDTH) ?? widths[0];
  const address = pattern.replace(WIDTH_SLOT, String(width));
  findings.addAs(address, value, 0, value.view.length, roleOf('image', 'tentative'), Syntax.plain);
  return true;
}
