import { type ImportSpecifier, init, parse } from 'es-module-lexer/minimal';
import { ASSET_EXTENSION, useOfName } from './asset-names.ts';
import { type Findings, roleOf } from './findings.ts';
import type { MappedFolders } from './json.ts';
import type { Source } from './source.ts';
import { isAddressSpecifier, Syntax } from './syntax.ts';

const [STATIC, IMPORT_META] = [-1, -2];
const MAY_IMPORT = /\bimport\b|\bfrom\s*["']/;
const URL_BESIDE_MODULE = /\bnew\s+URL\s*\(\s*(["'`])([^"'`$\n]*\.\w+(?:\?[^"'`$\n]*)?)\1\s*,\s*$/d;
/**
 * Only a path on the script's own site: an absolute address would go on loading from the web. The quotes may differ, as
 * in `'<img src="' + folder + 'on.png">'`.
 */
const ASSET_LITERAL = new RegExp(
  String.raw`(["'\x60])(?!//)([\w./~@%+\x80-\xff-]{0,200}[\w\x80-\xff]\.${ASSET_EXTENSION})(?:[?#][^\s"'\x60]{0,200})?\\?["'\x60]`,
  'gi',
);
/** Only a relative path: from disk, a script's link to any other leads nowhere. */
const PAGE_PATH = String.raw`((?:\.\.?/){0,8}\w[\w./-]{0,200}\.html?)(?:#[\w.-]{0,200})?`;
const PAGE_LITERAL = new RegExp(String.raw`(["'])${PAGE_PATH}\1`, 'g');
const PAGE_VALUE = new RegExp(`^${PAGE_PATH}$`);
const FETCHED_FILE =
  /\b(?:fetch|getJSON)\(\s*(["'`])(?!\/\/)([\w./~@%+-]{1,200}\.(?:json|geojson|csv|tsv|md|txt))\1\s*\)/g;
const MOST_PAGE_GUESSES = 50;
const DEEPEST_MAPPED_FOLDER = 16;

export const moduleLexerReady: () => Promise<void> = init;

/** Finds what a module imports, and the files it names with `new URL(path, import.meta.url)`. */
export function findImports(source: Source, findings: Findings, folders?: MappedFolders): void {
  // The lexer would take a byte order mark for the start of a word.
  const code = source.view.toString('latin1').replace(/^[\x80-\xff]+/, (mark) => ' '.repeat(mark.length));
  if (!MAY_IMPORT.test(code)) return;
  for (const { n: specifier, s, e, d: form } of importsIn(code)) {
    if (form === IMPORT_META) {
      if (code.startsWith('.url', e)) findUrlBefore(s, code, source, findings);
      continue;
    }
    if (specifier === undefined) continue;
    // The span of a dynamic import has the quotes in it.
    const [start, end] = form === STATIC ? [s, e] : [s + 1, e - 1];
    const role = roleOf(useOfName(specifier) ?? 'script');
    if (isAddressSpecifier(specifier)) findings.add(source, start, end, role, Syntax.specifier);
    else if (folders?.size) {
      const address = throughFolders(source.text(start, end), folders);
      if (address) findings.addAs(address, source, start, end, role, Syntax.specifier);
    }
  }
}

function importsIn(code: string): readonly ImportSpecifier[] {
  try {
    return parse(code)[0];
  } catch {
    // A browser would not run it either.
    return [];
  }
}

function findUrlBefore(position: number, code: string, source: Source, findings: Findings): void {
  const from = Math.max(0, position - 300);
  const match = URL_BESIDE_MODULE.exec(code.slice(from, position));
  const [start, end] = match?.indices?.[2] ?? [];
  if (start === undefined || end === undefined) return;
  findings.add(source, from + start, from + end, roleOf(useOfName(match?.[2] ?? '') ?? 'asset'), Syntax.string);
}

function throughFolders(specifier: string, folders: MappedFolders): string | undefined {
  const parts = specifier.split('/', DEEPEST_MAPPED_FOLDER);
  while (parts.pop() !== undefined && parts.length > 0) {
    const name = `${parts.join('/')}/`;
    if (folders.has(name)) return folders.get(name) + specifier.slice(name.length);
  }
  return undefined;
}

/** Notes the string literals that plainly name an asset, which the script may load by that name. */
export function guessAssets(source: Source, findings: Findings): void {
  for (const { index, 2: path = '' } of source.view.toString('latin1').matchAll(ASSET_LITERAL)) {
    const value = source.text(index + 1, index + 1 + path.length);
    if (!findings.guess(value, useOfName(value) ?? 'asset')) return;
  }
}

/** Notes the data files that a page's own script plainly asks for. Every page may have one, so they are no mere guesses. */
export function findFetchedFiles(code: string, findings: Findings): void {
  for (const { 2: path = '' } of code.matchAll(FETCHED_FILE)) findings.imply(path, 'asset');
}

/** Notes the pages that a script file names. Some manuals have their whole menu in one. */
export function guessPages(source: Source, findings: Findings): void {
  const pages = new Set<string>();
  for (const { index, 2: path = '' } of source.view.toString('latin1').matchAll(PAGE_LITERAL)) {
    if (pages.add(path).size > MOST_PAGE_GUESSES) return;
    if (!findings.guess(source.text(index + 1, index + 1 + path.length), 'page')) return;
  }
}

/** Notes the page that an entry of a jump menu names. */
export function guessPage(value: string, findings: Findings): void {
  const path = PAGE_VALUE.exec(value)?.[1];
  if (path) findings.guess(path, 'page');
}
