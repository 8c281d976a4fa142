import { useOfPlainAddress } from './asset-names.ts';
import { type Findings, LIVE, LONGEST_PREFIX, roleOf } from './findings.ts';
import { isSpace, type Source } from './source.ts';
import { isAddressSpecifier, Syntax, unescapeAddress } from './syntax.ts';

const [QUOTE, COLON, BACKSLASH] = [34, 58, 92];

interface JsonString {
  text: string;
  start: number;
  end: number;
  /** The latest key, for a value. A key has none. */
  key?: string;
}

/** The strings of a JSON text with their places, which `JSON.parse` does not give. */
function* stringsIn(source: Source): Generator<JsonString> {
  const { view } = source;
  let key = '';
  for (let at = 0; at < view.length; at++) {
    if (view[at] !== QUOTE) continue;
    const start = ++at;
    while (at < view.length && view[at] !== QUOTE) at += view[at] === BACKSLASH ? 2 : 1;
    if (at >= view.length) return;
    const text = unescapeAddress(source.text(start, at), Syntax.string);
    let next = at + 1;
    while (isSpace(view[next] ?? 0)) next++;
    if (view[next] === COLON) {
      key = text;
      yield { text, start, end: at };
    } else yield { text, start, end: at, key };
  }
}

export function findInManifest(source: Source, findings: Findings): void {
  for (const { key, start, end } of stringsIn(source)) {
    if (key === 'src') findings.add(source, start, end, roleOf('image'), Syntax.string);
  }
}

/** For the settings that galleries and sliders keep in a `data-` attribute. */
export function findInJsonData(source: Source, findings: Findings): void {
  for (const { key, text, start, end } of stringsIn(source)) {
    const use = key !== undefined && text.includes('/') ? useOfPlainAddress(text) : undefined;
    if (use) findings.add(source, start, end, roleOf(use, 'tentative'), Syntax.string);
  }
}

/** The folders that an import map gives names to, such as `three/addons/`. */
export type MappedFolders = Map<string, string>;

export function findInImportMap(source: Source, findings: Findings, folders: MappedFolders): void {
  for (const { key, text, start, end } of stringsIn(source)) {
    if (!isAddressSpecifier(text)) continue;
    const isFolder = text.endsWith('/');
    if (isFolder && key && text.length <= LONGEST_PREFIX) folders.set(key, text);
    // A relative folder is in the same place in the copy.
    if (isFolder && text.startsWith('.')) continue;
    // An address that is mapped away need not exist. Imports of it then stay live, and must still match the key.
    findings.add(source, start, end, isFolder || key === undefined ? LIVE : roleOf('script'), Syntax.specifier);
  }
}
