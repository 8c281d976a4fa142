import { type CSSToken, TokenType, tokenizer } from '@csstools/css-tokenizer';
import type { LinkUse } from '../../../app/link-use.ts';
import { type Findings, type Reference, roleOf } from './findings.ts';
import { withoutInlineData } from './inline-data.ts';
import type { Source } from './source.ts';
import { Syntax } from './syntax.ts';

const MAY_HOLD_LINKS = /url\(|@import|image-set\(|\\/i;
/** Functions in which a bare string is an address. */
const TAKES_ADDRESS = /^(url|src|(-webkit-)?image-set)$/i;

/** Finds the addresses in a stylesheet or a `style` attribute. */
export function findInCss(source: Source, findings: Findings, kind: Reference['kind'] = 'link'): void {
  const whole = source.view.toString('latin1');
  if (!MAY_HOLD_LINKS.test(whole)) return;
  const { css, placeOf } = withoutInlineData(whole);

  const tokens = tokenizer({ css });
  /** For each open bracket, whether a string directly inside it is an address. */
  const brackets: boolean[] = [];
  /** The at-rule whose prelude is being read. */
  let atRule = '';
  let inFontFace = false;
  let importSeen = false;

  const note = (start: number, end: number) => {
    let use: LinkUse = inFontFace ? 'font' : 'image';
    if (atRule === 'import' && !importSeen) use = 'style';
    // Other preludes (@namespace, @supports, @document) mention addresses and load nothing.
    else if (atRule) return;
    importSeen = true;
    findings.add(source, placeOf(start), placeOf(end), roleOf(use, kind), Syntax.css);
  };

  for (let token = tokens.nextToken(); token[0] !== TokenType.EOF; token = tokens.nextToken()) {
    switch (token[0]) {
      case TokenType.AtKeyword:
        atRule = token[4].value.toLowerCase();
        importSeen = false;
        break;
      case TokenType.Function:
        brackets.push(TAKES_ADDRESS.test(token[4].value));
        break;
      case TokenType.OpenParen:
        brackets.push(false);
        break;
      case TokenType.CloseParen:
        brackets.pop();
        break;
      case TokenType.URL:
        note(token[2] + token[1].indexOf('(') + 1, endOfContent(token, ')'));
        break;
      case TokenType.String:
        if (brackets.at(-1) ?? atRule === 'import') note(token[2] + 1, endOfContent(token, token[1].charAt(0)));
        break;
      case TokenType.OpenCurly:
      case TokenType.CloseCurly:
        inFontFace = atRule === 'font-face';
        atRule = '';
        brackets.length = 0;
        break;
      case TokenType.Semicolon:
        atRule = '';
        break;
    }
  }
}

/** The end of the input closes a string or a `url(` too. */
function endOfContent([, text, start]: CSSToken, closer: string): number {
  return start + text.length - (text.length > 1 && text.endsWith(closer) ? 1 : 0);
}
