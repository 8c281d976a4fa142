import { isUtf8 } from 'node:buffer';
import QuickLRU from 'quick-lru';
import type { LinkUse } from '../../../app/link-use.ts';
import { extensionFits, extensionOf, extensionsFor, typeOfExtension } from '../../../app/rules/file-types.ts';
import { partsOf, percentDecoded } from '../../../app/rules/spelling.ts';
import { CSS, HTML, isPageType, JAVASCRIPT, UNKNOWN_BINARY } from '../../../app/rules/type-names.ts';
import type { UrlKey } from '../../../app/rules/url-key.ts';
import { hasStandIn } from '../fetch/address-tokens.ts';
import { isContentKey, isSessionKey, isToken } from '../signs/query-keys.ts';
import { cut, hostFolder, markOf, portableName, portablePath, splitName, withMark } from './portable.ts';

/** These name the program that answered, and say nothing of the answer. */
const SERVER_EXTENSION = /^(php\d?|phtml|aspx?|as[hm]x|axd|jspx?|jsf|do|action|cgi|fcgi|cfm|shtml?)$/;
/** Pages and scripts ask for these by their address. */
const PAGE_PART = /^(image|font|audio|video)\/|^text\/(css|javascript)$/;

/** In UTF-8 bytes. */
const LONGEST_LABEL = 60;
/** As much of a commit's id as people quote. */
const SHORT_ID = 7;

const PLAIN_PATH = /^[\w./-]*$/;

const TYPE_BY_USE: Partial<Record<LinkUse, string>> = {
  page: HTML,
  frame: HTML,
  style: CSS,
  script: JAVASCRIPT,
};

const knownFolders = new QuickLRU<string, string[]>({ maxSize: 1000 });

interface KeyNames {
  /** Portable, and the host's folder first. */
  folders: string[];
  /** The last segment, decoded. Empty after a final slash. */
  name: string;
  query: string;
}

/** Where a key's file will probably be, before its type is known. It reserves nothing. */
export function guessPath(key: UrlKey, use: LinkUse): string {
  const parts = namesIn(key);
  const extension = extensionOf(parts.name);
  const named = extension && !SERVER_EXTENSION.test(extension) ? typeOfExtension(extension) : undefined;
  return pathOf(key, parts, named ?? TYPE_BY_USE[use] ?? UNKNOWN_BINARY);
}

/** As a `fileName`, which no header can give: the address's own name, whatever the file turns out to hold. */
export const OWN_NAME = '.';

/** Where a key's file belongs, relative to the copy's folder. `fileName` is from its Content-Disposition. */
export function pathFor(key: UrlKey, type: string, fileName?: string): string {
  const parts = namesIn(key);
  const { folders, name } = parts;
  if (fileName === OWN_NAME) return portablePath(folders, portableName(name));
  const keepsName = fileName === name || isPageType(type) || (PAGE_PART.test(type) && suits(extensionOf(name), type));
  if (!fileName || keepsName) return pathOf(key, parts, type);
  // A folder of its own lets the download have exactly the name it was given.
  const folder = portableName((splitName(name)[0] || 'download') + markOf(key));
  return portablePath([...folders, folder], portableName(withExtension(fileName, type)));
}

/** Another path for `key`, when `path` is taken or its ancestor `blockedFolder` is a file. */
export function fallbackPath(path: string, key: UrlKey, blockedFolder?: string): string {
  const folders = path.split('/');
  const name = withMark(folders.pop() as string, markOf(`${key} ${path}`));
  if (blockedFolder) {
    const depth = blockedFolder.split('/').length - 1;
    folders[depth] = portableName(folders[depth] + markOf(caseless(blockedFolder)));
  }
  return portablePath(folders, portableName(name));
}

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));

/** Equal for paths that are one file on a disk that ignores case and Unicode form. */
export function caseless(path: string): string {
  if (/^[ -~]*$/.test(path)) return path.toLowerCase();
  return path
    .normalize('NFD')
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replace(/[\u200c\u200d]/g, '')
    .normalize('NFC');
}

/** The relative address by which the file at `fromPath` reaches the one at `toPath`. */
export function hrefBetween(fromPath: string, toPath: string): string {
  let shared = 0;
  for (let i = 0; i < fromPath.length && fromPath.charCodeAt(i) === toPath.charCodeAt(i); i++) {
    if (fromPath.charCodeAt(i) === 47) shared = i + 1;
  }
  let up = '';
  for (let at = fromPath.indexOf('/', shared); at >= 0; at = fromPath.indexOf('/', at + 1)) up += '../';
  const down = toPath.slice(shared);
  return up + (PLAIN_PATH.test(down) ? down : down.replace(/[^\w./~@+=-]+/g, encodeURIComponent));
}

/** Whether a plain relative address, as written, already leads from one file to the other. */
export function leadsBetween(href: string, fromPath: string, toPath: string): boolean {
  let [written, folder] = [0, fromPath.lastIndexOf('/')];
  for (; href.startsWith('../', written) && folder > 0; written += 3) folder = fromPath.lastIndexOf('/', folder - 1);
  if (toPath.length - folder - 1 !== href.length - written || !PLAIN_PATH.test(href)) return false;
  for (let at = toPath.length - 1; at >= 0; at--) {
    const due = at > folder ? href.charCodeAt(at - folder - 1 + written) : fromPath.charCodeAt(at);
    if (toPath.charCodeAt(at) !== due) return false;
  }
  return true;
}

/** The file name in a Content-Disposition header, without any folders. */
export function dispositionName(header: string | undefined): string | undefined {
  const parameters = new Map<string, string>();
  for (const [, name = '', quoted, bare = ''] of header?.matchAll(
    /(?:^|;)\s*([\w*-]+)\s*=\s*(?:"((?:\\"|[^"])*)"|([^;]*))/g,
  ) ?? []) {
    parameters.set(name.toLowerCase(), quoted?.replaceAll('\\"', '"') ?? bare);
  }
  const written = parameters.get('filename*')?.replace(/^[\w-]*'[\w-]*'/, '') || parameters.get('filename') || '';
  // Headers arrive as Latin-1, but most servers send UTF-8, raw or percent-encoded.
  const bytes = Buffer.from(
    written.replace(/%([\da-f]{2})/gi, (_, digits) => String.fromCharCode(Number.parseInt(digits, 16))),
    /[^\0-\xff]/.test(written) ? 'utf8' : 'latin1',
  );
  const name = bytes
    .toString(isUtf8(bytes) ? 'utf8' : 'latin1')
    .split(/[/\\]/)
    .at(-1)
    ?.trim();
  return name && !/^\.+$/.test(name) ? name : undefined;
}

function namesIn(key: UrlKey): KeyNames {
  const { host, path, query } = partsOf(key);
  const last = path.lastIndexOf('/');
  const place = host + path.slice(0, last);
  let folders = knownFolders.get(place);
  if (!folders) {
    const segments = path.split('/').slice(1, -1);
    folders = [hostFolder(host), ...segments.map((segment) => portableName(percentDecoded(segment)))];
    knownFolders.set(place, folders);
  }
  return { folders, name: percentDecoded(path.slice(last + 1)), query };
}

function pathOf(key: UrlKey, { folders, name, query }: KeyNames, type: string): string {
  const extension = extensionOf(name);
  // `/guide` is saved as `/guide/` would be: one usually redirects to the other, and more pages lie below it.
  const isFolder =
    name !== '' && isPageType(type) && !SERVER_EXTENSION.test(extension) && !(extension && typeOfExtension(extension));
  const file = withExtension(isFolder || name === '' ? 'index' : name, type);
  // The query of `style.css?v=2` tells a person nothing.
  const label = query && (isPageType(type) || file !== name) ? labelOf(query) : '';
  return portablePath(
    isFolder ? [...folders, portableName(name)] : folders,
    portableName(query ? withMark(file, label + markOf(key)) : file),
  );
}

/** What a person would know a page by, from its query: `-shelf1_tool1` or `-p-7`. A bare number needs its key. */
function labelOf(query: string): string {
  const telling = [...new URLSearchParams(query)].flatMap(([key, value]) => {
    if (isSessionKey(key) || hasStandIn(value) || /^tok|sig|key$|secret|pass/i.test(key)) return [];
    const isOpaque = /^[\w+/=-]{20,}$/.test(value) && isToken(value);
    if (isOpaque) return isContentKey(key) && /^[\da-f]+$/.test(value) ? value.slice(0, SHORT_ID) : [];
    return /^[\d.]*$/.test(value) && value ? `${key}-${value}` : value || key;
  });
  const words = telling
    .map((text) => text.replace(/[^\p{L}\p{M}\p{N}-]+/gu, '_').replace(/^_|_$/g, ''))
    .filter(Boolean);
  const label = cut(words.join('-'), LONGEST_LABEL).replace(/[-_]+$/, '');
  return label && `-${label}`;
}

/** On disk only the extension tells a browser what a file is. A wrong one stays, before the right one. */
function withExtension(name: string, type: string): string {
  const extension = extensionOf(name);
  if (suits(extension, type) || (type === UNKNOWN_BINARY && extension === '')) return name;
  return `${name}.${extensionsFor(type)[0] ?? 'bin'}`;
}

const suits = (extension: string, type: string): boolean =>
  !SERVER_EXTENSION.test(extension) && extensionFits(type, extension);
