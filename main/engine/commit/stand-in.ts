import type { Reason } from '../../../app/reasons.ts';
import { isCode, isJsonType, isPageType, isTextType, SVG, UNKNOWN_BINARY } from '../../../app/rules/type-names.ts';
import { challengeInPage } from '../fetch/status.ts';
import { SAYS_SIGN_IN } from '../links/sign-in-form.ts';
import { pageText } from '../links/text.ts';
import type { DocumentSource, Headers } from '../store/originals.ts';

const TROUBLE =
  `(?:(?:page|file) )?(?:was |is )?not found|(?:can(?:'|’|no)t|could not) be found|no longer (?:available|exists)|
  (?:service |site )?(?:temporarily |currently )?unavailable|(?:under|down for|scheduled|in) maintenance|maintenance mode|
  (?:we(?:'|’)ll )?be (?:right )?back(?: soon| shortly)?|(?:internal |application |runtime )?server error|
  (?:database|fatal|parse|application|runtime|critical) error|error establishing a database connection|
  an (?:unexpected )?error (?:has )?occurred|something went wrong|bad gateway|gateway time-?out|too many requests|
  rate limit exceeded|access denied|permission denied|request rejected|forbidden|unauthori[sz]ed|
  (?:this )?account (?:has been )?suspended|(?:this )?domain (?:is for sale|(?:has )?expired)|
  (?:seite )?nicht gefunden|wartungsarbeiten|zugriff verweigert|(?:page )?(?:introuvable|non trouvée)|accès refusé|
  (?:página )?n(?:o|ão) encontrada|acceso denegado|(?:pagina )?(?:non trovata|niet gevonden)|(?:страница )?не найдена|
  ページが見つかりません|页面不存在|页面未找到`.replace(/\n */g, '');
const SAYS_TROUBLE = new RegExp(TROUBLE, 'i');
/** A title's part that says nothing else, unlike "Fixing a fatal error". */
const IS_TROUBLE = new RegExp(
  `^(?:(?:oops|sorry|error|[45]\\d\\d)[\\s!,.]*)*(?:${TROUBLE})[.!]?$|^error(?: [45]\\d\\d)?$`,
  'i',
);
const TITLE_PARTS = /\s[-–—|·•»]\s|:\s/;
const PASSWORD_FIELD = /<input\b[^<>]{0,500}\btype\s*=\s*["']?password/i;
const SHOWS_SOMETHING = /<(?:img|svg|video|audio|i?frame|object|embed|canvas)\b/i;
const ENDS_PAGE = /<\/html\s*>/i;

/** The most text that a notice has beside what the saved page had too, such as its menus. */
const LONGEST_NOTICE = 600;
const LONGEST_GATE = 2000;
const LONGEST_ERROR_TEXT = 300;

function familyOf(type: string): string {
  if (isPageType(type)) return 'page';
  if (type === SVG || type.startsWith('image/')) return 'image';
  return isTextType(type) ? 'text' : 'binary';
}

/** A picture may change its format and an archive its packing, but neither becomes the other, nor a page. */
export function changeOfKind(saved: string, arrived: string): Reason | undefined {
  const family = familyOf(arrived);
  if (family === familyOf(saved) || (saved === UNKNOWN_BINARY && family === 'image')) return undefined;
  return family === 'page' ? 'html-instead' : family === 'text' ? 'text-instead' : 'other-kind';
}

/** Whether a small text is an error message that was sent as a success, in place of a style, a script or data. */
export function isErrorText(type: string, bytes: Buffer): boolean {
  if (bytes.length > LONGEST_ERROR_TEXT || !isTextType(type)) return false;
  const text = bytes.toString().trim();
  if (/^\{\s*"errors?"\s*:\s*(?!null|false|0|""|\[\s*\])\S/.test(text)) return true;
  const isMessage = /^\{\s*"/.test(text)
    ? isCode(type) || isJsonType(type)
    : isCode(type) && !/[{;=(]|\/[*/]/.test(text);
  return IS_TROUBLE.test(text) || (isMessage && SAYS_TROUBLE.test(text));
}

function read({ bytes, charset }: DocumentSource) {
  const { title, text } = pageText(bytes, charset);
  return { title, lines: text.split('\n').filter(Boolean), markup: bytes.toString('latin1') };
}

function without(lines: string[], others: string[]): string {
  const known = new Set(others);
  return lines.filter((line) => !known.has(line)).join('\n');
}

/**
 * Why a page that arrived as a success is no new version of the saved one: it is an error, a gate or a stump. Each
 * sign counts only if the saved page lacked it, so a page about errors or a real sign-in page is still updated.
 */
export function standsInFor(saved: DocumentSource, arrived: DocumentSource, headers: Headers): Reason | undefined {
  if (challengeInPage(arrived.bytes)) return 'bot-challenge';
  const [before, now] = [read(saved), read(arrived)];
  const isUnframed = !(headers['content-length'] || headers['transfer-encoding'] || headers['content-encoding']);
  const isStump = ENDS_PAGE.test(before.markup) && !ENDS_PAGE.test(now.markup) && /<html\b/i.test(now.markup);
  if (isUnframed && isStump) return 'cut-short';

  const [lost, gained] = [without(before.lines, now.lines), without(now.lines, before.lines)];
  if (lost === '') return undefined;
  if (now.lines.length === 0 && !SHOWS_SOMETHING.test(now.markup)) return 'error-page';
  const isTroubled = (title: string): boolean => title.split(TITLE_PARTS).some((part) => IS_TROUBLE.test(part));
  if (isTroubled(now.title) && !isTroubled(before.title)) return 'error-page';

  const textBefore = [before.title, ...before.lines].join('\n');
  const hasShrunk = lost.length > 2 * gained.length;
  const losesMost = hasShrunk || lost.length * 2 > textBefore.length;
  if (!losesMost || gained.length > LONGEST_GATE) return undefined;
  if (PASSWORD_FIELD.test(now.markup) && !PASSWORD_FIELD.test(before.markup)) return 'sign-in';
  if (gained.length > LONGEST_NOTICE) return undefined;
  const heading = `${now.title}\n${gained.split('\n', 1)[0]}`;
  if (SAYS_SIGN_IN.test(heading) && !SAYS_SIGN_IN.test(`${before.title}\n${lost}`)) return 'sign-in';
  const saysTrouble = hasShrunk ? SAYS_TROUBLE.test(heading) : heading.split('\n').some(isTroubled);
  return saysTrouble && !SAYS_TROUBLE.test(textBefore) ? 'error-page' : undefined;
}
