// The raw tables: the library's ready-made index takes milliseconds to build at every start.
import otherTypes from 'mime/types/other.js';
import standardTypes from 'mime/types/standard.js';
import {
  CSS,
  canonicalType,
  HTML,
  hasSignature,
  isPageType,
  isTextType,
  isZipBased,
  JAVASCRIPT,
  MANIFEST,
  PLAIN_TEXT,
  SVG,
  UNKNOWN_BINARY,
  XHTML,
  XML,
  ZIP,
} from './type-names.ts';

/** Where the tables' answer would not open from disk, or is not what sites use. `*` marks a borrowed extension. */
const CORRECTIONS: Record<string, string[]> = {
  [HTML]: ['html', 'htm', 'shtml'],
  [JAVASCRIPT]: ['js', 'mjs', 'cjs'],
  [MANIFEST]: ['webmanifest', '*json'],
  [SVG]: ['svg'],
  'application/gzip': ['gz', 'tgz', 'svgz'],
  'application/x-msdownload': ['exe', 'dll'],
  'application/x-msi': ['msi'],
  'application/x-rpm': ['rpm'],
  'audio/mpeg': ['mp3', 'mpga', 'mp2'],
  'audio/ogg': ['ogg', 'oga', 'opus', 'spx'],
  'font/otf': ['otf', '*ttf'],
  'font/ttf': ['ttf', '*otf'],
  'image/jpeg': ['jpg', 'jpeg', 'jpe', 'jfif'],
  'image/png': ['png', 'apng'],
  'image/x-icon': ['ico', 'cur'],
  'video/mp4': ['mp4', '*m4v', '*m4a', '*mov', '*m4s'],
  'video/ogg': ['ogv', '*ogg'],
  'video/quicktime': ['mov', 'qt'],
  'video/webm': ['webm', '*weba'],
};

/** These end the names of server scripts and of sites far more often than those of files. */
const MEANINGLESS = ['php', 'com', 'org'];

/** Text files that servers label as Windows formats: batch files, Graphviz, gettext and Tcl catalogues. */
const AMBIGUOUS = ['bat', 'dot', 'pot', 'msg'];

/** Whether text under this extension is in order, whatever binary format the header names. */
export const isOftenMislabelled = (extension: string): boolean => [...AMBIGUOUS, 'csv', 'tsv'].includes(extension);

export const isServerScript = (extension: string): boolean =>
  /^(?:php\d?|phtml|aspx?|ashx|jsp|cfm|cgi|do|action)$/i.test(extension);

interface Index {
  extensions: Map<string, string[]>;
  types: Map<string, string>;
}

let index: Index | undefined;

function buildIndex(): Index {
  const extensions = new Map<string, string[]>();
  const types = new Map<string, string>();
  for (const table of [CORRECTIONS, standardTypes, otherTypes]) {
    for (const [name, listed] of Object.entries<readonly string[]>(table)) {
      const type = canonicalType(name);
      if (table !== CORRECTIONS && type in CORRECTIONS) continue;
      const known = extensions.get(type) ?? [];
      extensions.set(type, known);
      for (const entry of listed) {
        const extension = entry.replace('*', '');
        if (!known.includes(extension)) known.push(extension);
        if (entry === extension && !types.has(extension)) types.set(extension, type);
      }
    }
  }
  for (const extension of [...MEANINGLESS, ...AMBIGUOUS]) types.delete(extension);
  return { extensions, types };
}

/** A type's extensions without the dot, the preferred one first. Empty for a type that has none. */
export function extensionsFor(type: string): string[] {
  index ??= buildIndex();
  return index.extensions.get(canonicalType(type)) ?? [];
}

/** Undefined for an extension that says nothing of the content, such as `php`. */
export function typeOfExtension(extension: string): string | undefined {
  index ??= buildIndex();
  return index.types.get(extension.toLowerCase());
}

/** The extension of a path or file name in lower case, or an empty string. */
export function extensionOf(name: string): string {
  return /\.([a-z0-9]{1,12})$/i.exec(name.slice(-13))?.[1]?.toLowerCase() ?? '';
}

const isMedia = (type: string): boolean => /^(?:image|audio|video|font)\/|\/pdf$/.test(type);

/** Browsers go by the extension of these when they read them from disk. */
const isBrowserType = (type: string): boolean => isPageType(type) || [CSS, JAVASCRIPT, SVG].includes(type);

/**
 * Whether a file of this type may keep this extension. Wider than `extensionsFor`:
 * `setup.py` is plain text, `lib.whl` a ZIP and `disk.iso` unknown bytes, and all are named well.
 */
export function extensionFits(type: string, extension: string): boolean {
  const own = extensionsFor(type);
  if (own.includes(extension.toLowerCase())) return true;
  if (extension === '' || isBrowserType(type)) return false;
  const named = typeOfExtension(extension);
  if (isMedia(type) && own.length > 0) return false;
  if (named === undefined) return !isServerScript(extension);
  if (type === UNKNOWN_BINARY) return !isBrowserType(named);
  if (isTextType(type)) return !hasSignature(named) && named !== HTML && (named !== XHTML || type === XML);
  if (type === ZIP && isZipBased(named)) return true;
  return !hasSignature(named) && !isBrowserType(named) && named !== PLAIN_TEXT;
}
