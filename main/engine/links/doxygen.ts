import type { Findings } from './findings.ts';
import type { Source } from './source.ts';

/** Only data files open with `var name = [` or `{`, at most after a licence. */
const OPENS_WITH_DATA = /^\s*(?:\/\*[\s\S]{0,3000}?\*\/\s*)?var \w+ =\s*[[{]/;
const BRANCH = /\.html(?:#[\w-]*)?", "([\w/-]{1,200})" \]/g;
const LEAF = /", "([\w-]{1,200}\.html)", (?:null \]|["[])/g;
/** With CREATE_SUBDIRS a branch's file lies two folders down, and still names others from the top. */
const IN_SUBFOLDER = /^d[\da-f]\/d[\da-f]{2}\//;
const MOST_FILES = 5000;

function* treeFiles(code: string): Generator<string> {
  const isTop = code.includes('var NAVTREE =');
  for (const [, name = ''] of code.matchAll(BRANCH)) {
    yield `${name}.js`;
    if (!isTop && IN_SUBFOLDER.test(name)) yield `../../${name}.js`;
  }
  for (const [, page = ''] of code.matchAll(LEAF)) yield page;
  const parts = /var NAVTREEINDEX =\s*\[([^\]]*)/.exec(code)?.[1]?.split(',') ?? [];
  for (const at of parts.keys()) yield `navtreeindex${at}.js`;
}

function tableIn(code: string, name: string): string[] {
  const body = new RegExp(String.raw`var ${name} =\s*\{([^]*?)\n\}`).exec(code)?.[1] ?? '';
  return Array.from(body.matchAll(/^\s*\d+: "(.*)"/gm), ([, value = '']) => Buffer.from(value, 'latin1').toString());
}

/** One file for each first letter in each section. Older versions show it through a page of the same name. */
function* searchFiles(code: string): Generator<string> {
  const letters = tableIn(code, 'indexSectionsWithContent');
  for (const [at, section] of tableIn(code, 'indexSectionNames').entries()) {
    if (!/^\w+$/.test(section)) continue;
    for (const letter of [...(letters[at] ?? '')].keys()) {
      yield `${section}_${letter.toString(16)}.js`;
      yield `${section}_${letter.toString(16)}.html`;
    }
  }
  if (letters.length > 0) yield 'nomatches.html';
}

/** Notes the files of a Doxygen manual's side tree and search, whose names its scripts put together from tables. */
export function findInDoxygenData({ view }: Source, findings: Findings): void {
  if (!OPENS_WITH_DATA.test(view.toString('latin1', 0, 4000))) return;
  const code = view.toString('latin1');
  let count = 0;
  for (const files of [treeFiles(code), searchFiles(code)]) {
    for (const file of files) {
      if (++count > MOST_FILES) return;
      findings.imply(file, file.endsWith('.js') ? 'script' : 'page');
    }
  }
}
