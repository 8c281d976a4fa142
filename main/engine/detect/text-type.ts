import { isServerScript, typeOfExtension } from '../../../app/rules/file-types.ts';
import { type Claims, type Detection, headerClaim, needsFile, promisesFile } from '../../../app/rules/type-gate.ts';
import {
  CSS,
  HTML,
  hasSignature,
  isCode,
  isJsonType,
  isPageType,
  isTextType,
  JAVASCRIPT,
  JSON_TYPE,
  MANIFEST,
  PLAIN_TEXT,
  SVG,
  XHTML,
  XML,
} from '../../../app/rules/type-names.ts';
import { afterNoise, holdsPage, isHtmlElement, rootOf } from './markup.ts';

export type Finding = Pick<Detection, 'type' | 'bytes'>;

/** The head of a text, with the types that its header and its extension give. */
interface Sample extends Claims {
  view: string;
  /** `view` without the noise before the content. */
  content: string;
  root: string | undefined;
  whole: boolean;
  header: string | undefined;
  named: string | undefined;
}

const isXmlType = (type: string | undefined): type is `${string}xml` => type === XML || !!type?.endsWith('+xml');
const textual = (type: string | undefined): string | undefined => (type && isTextType(type) ? type : undefined);
const isOpenedAsPage = ({ use }: Sample): boolean => use === 'page' || use === 'frame';

function isJson({ content, whole }: Sample): boolean {
  if (!/^(?:\{\s*["}]|\[\s*[[{"\]\d-])/.test(content)) return false;
  if (!whole) return /^[[\s]*\{\s*"[^"]*"\s*:|^\[\s*["[]/.test(content);
  try {
    JSON.parse(content);
    return true;
  } catch {
    return false;
  }
}

function isHtml(sample: Sample): boolean {
  const { view, content, root, use, header, named } = sample;
  const meantAsCode = use === 'style' || use === 'script' || isCode(named) || isCode(header);
  if (root === 'html') return true;
  // A stylesheet pasted in with its <style> tag still works, but for its first rule.
  if (root === 'style' && meantAsCode) return holdsPage(view);
  // XML vocabularies have a `table` or a `title` of their own.
  if (root && isHtmlElement(root)) return !content.startsWith('<?xml') || isPageType(header);
  // Nothing but a server's warnings.
  if (content === '') return view.includes('<b>');
  // Scripts, data and prose may quote a page, so a late start only counts where a page or a binary file is expected.
  const expected = header ?? named;
  const isNameless = sample.extension === '' || isServerScript(sample.extension);
  const mayBePage =
    expected === undefined
      ? sample.declared !== PLAIN_TEXT && isNameless
      : isPageType(expected) || hasSignature(expected);
  return mayBePage && !meantAsCode && root !== 'svg' && holdsPage(view) && !isJson(sample);
}

/** HTML is a page, unless it is offered as source text and nothing else was promised. */
function typeOfHtml({ declared, header, named, use, view }: Sample): string {
  if (header === XHTML) return XHTML;
  if (isPageType(header) || needsFile(use) || promisesFile(header)) return HTML;
  if (isPageType(named)) return named === XHTML && isXmlType(header) ? XHTML : HTML;
  if (header === XML && view.includes('http://www.w3.org/1999/xhtml')) return XHTML;
  if (promisesFile(named) && !(isCode(named) && declared === PLAIN_TEXT)) return HTML;
  if (isJsonType(header)) return isJsonType(named) ? JSON_TYPE : PLAIN_TEXT;
  return textual(header) ?? textual(named) ?? (declared === PLAIN_TEXT ? PLAIN_TEXT : HTML);
}

function isSvg(sample: Sample): boolean {
  const { root, content, header, named } = sample;
  // A page may open with its logo or its icon sprites.
  if (root === 'svg') return named === SVG || !isPageType(header) || !isOpenedAsPage(sample);
  // The head ended inside a long opening comment.
  return root === undefined && !sample.whole && content.startsWith('<') && (header === SVG || named === SVG);
}

function typeOfOtherText(sample: Sample): string {
  const { use, header, named, content, root } = sample;
  if (use === 'style') return CSS;
  if (use === 'script') {
    // Modules may import JSON and CSS.
    if (named === CSS && header === CSS) return CSS;
    return isJsonType(named) && isJson(sample) ? JSON_TYPE : JAVASCRIPT;
  }
  if (isSvg(sample)) return SVG;
  if (use === 'manifest' && isJson(sample)) return MANIFEST;

  // PHP and many servers call everything HTML, so that header yields to better evidence.
  if (header === HTML && !isPageType(named)) {
    if (isCode(named) && !root) return named;
    if (isJson(sample)) return isJsonType(named) ? named : JSON_TYPE;
    const isXml = root !== undefined && (content.startsWith('<?xml') || isXmlType(named));
    if (isXml) return isXmlType(named) && named !== SVG ? named : XML;
    // Subtitles and playlists.
    if (use === 'media') return textual(named) ?? PLAIN_TEXT;
  }
  const hinted = [header, named].map(textual).find((type) => type !== undefined && type !== SVG);
  return hinted ?? (content.startsWith('<?xml') ? XML : PLAIN_TEXT);
}

/** Names a text. `view` is its head, or all of it if `whole`. */
export function typeOfText(view: string, claims: Claims, whole: boolean): Finding {
  const content = afterNoise(view);
  const header = headerClaim(claims);
  const named = typeOfExtension(claims.extension);
  const sample: Sample = { ...claims, view, content, root: rootOf(content), whole, header, named };
  return isHtml(sample)
    ? { type: typeOfHtml(sample), bytes: 'html' }
    : { type: typeOfOtherText(sample), bytes: 'text' };
}
