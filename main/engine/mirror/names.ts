import { isUtf8 } from 'node:buffer';
import { unescapeBuffer } from 'node:querystring';
import type { LinkUse } from '../../../app/link-use.ts';
import { extensionsFor, typeOfExtension } from '../../../app/rules/file-types.ts';
import type { UrlKey } from '../../../app/rules/url-key.ts';
import { hostFolder, markOf, portableName, portablePath, splitName, withMark } from './portable.ts';

const HTML = 'text/html';
const XHTML = 'application/xhtml+xml';
const UNKNOWN = 'application/octet-stream';
const KEY_PARTS = /^\w+:\/\/([^/?]*)\/?([^?]*)(\?.*)?$/s;
/** These name the program that answered, and say nothing of the answer. */
const SERVER_EXTENSION = /^(php\d?|phtml|aspx?|as[hm]x|axd|jspx?|jsf|do|action|cgi|fcgi|cfm|shtml?)$/;
/** What a browser would run if a file of unknown content kept this extension. */
const ACTIVE_EXTENSION = /^(x?html?|xht|svgz?)$/;
/** Pages and scripts ask for these by their address. */
const PAGE_PART = /^(image|font|audio|video)\/|^text\/(css|javascript)$/;

const TYPE_BY_USE: Partial<Record<LinkUse, string>> = {
  page: HTML,
  frame: HTML,
  style: 'text/css',
  script: 'text/javascript',
};

interface KeyParts {
  /** Portable, and the host's folder first. */
  folders: string[];
  /** The last segment, decoded. Empty after a final slash. */
  name: string;
  hasQuery: boolean;
}

/** Where a key's file will probably be, before its type is known. It reserves nothing. */
export function guessPath(key: UrlKey, use: LinkUse): string {
  const parts = partsOf(key);
  const extension = extensionOf(parts.name);
  const named = extension && !SERVER_EXTENSION.test(extension) ? typeOfExtension(extension) : undefined;
  return pathOf(key, parts, named ?? TYPE_BY_USE[use] ?? UNKNOWN);
}

/** Where a key's file belongs, relative to the copy's folder. `fileName` is from its Content-Disposition. */
export function pathFor(key: UrlKey, type: string, fileName?: string): string {
  const parts = partsOf(key);
  const { folders, name } = parts;
  const keepsName = fileName === name || isPage(type) || (PAGE_PART.test(type) && suits(extensionOf(name), type));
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
    folders[depth] = portableName(folders[depth] + markOf(foldPath(blockedFolder)));
  }
  return portablePath(folders, portableName(name));
}

/** Equal for paths that are one file on a disk that ignores case and Unicode form. */
export function foldPath(path: string): string {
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
  return up + (/^[\w./-]*$/.test(down) ? down : down.replace(/[^\w./~@+=-]+/g, encodeURIComponent));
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
  const bytes = /[^\0-\xff]/.test(written) ? Buffer.from(written) : unescapeBuffer(written);
  const name = bytes
    .toString(isUtf8(bytes) ? 'utf8' : 'latin1')
    .split(/[/\\]/)
    .at(-1)
    ?.trim();
  return name && !/^\.+$/.test(name) ? name : undefined;
}

function partsOf(key: UrlKey): KeyParts {
  const [, host = '', path = '', query] = KEY_PARTS.exec(key) ?? [];
  const segments = path.split('/');
  const name = decodeSegment(segments.pop() as string);
  const folders = [hostFolder(host)];
  for (const segment of segments) folders.push(portableName(decodeSegment(segment)));
  return { folders, name, hasQuery: query !== undefined };
}

function decodeSegment(segment: string): string {
  if (!segment.includes('%')) return segment;
  const bytes = unescapeBuffer(segment);
  return isUtf8(bytes) ? bytes.toString() : segment;
}

function pathOf(key: UrlKey, { folders, name, hasQuery }: KeyParts, type: string): string {
  const extension = extensionOf(name);
  // `/guide` is saved as `/guide/` would be: one usually redirects to the other, and more pages lie below it.
  const isFolder =
    name !== '' && isPage(type) && !SERVER_EXTENSION.test(extension) && !(extension && typeOfExtension(extension));
  const file = withExtension(isFolder || name === '' ? 'index' : name, type);
  return portablePath(
    isFolder ? [...folders, portableName(name)] : folders,
    portableName(hasQuery ? withMark(file, markOf(key)) : file),
  );
}

const isPage = (type: string): boolean => type === HTML || type === XHTML;

const extensionOf = (name: string): string => /.\.([a-z\d]{1,12})$/is.exec(name)?.[1]?.toLowerCase() ?? '';

/** On disk only the extension tells a browser what a file is. A wrong one stays, before the right one. */
function withExtension(name: string, type: string): string {
  const extension = extensionOf(name);
  if (suits(extension, type)) return name;
  const right = extensionsFor(type)[0];
  if (right && type !== UNKNOWN) return `${name}.${right}`;
  return ACTIVE_EXTENSION.test(extension) ? `${name}.bin` : name;
}

function suits(extension: string, type: string): boolean {
  if (type === HTML) return extension === 'html' || extension === 'htm';
  if (type === XHTML) return extension === 'xhtml';
  if (extension === '' || SERVER_EXTENSION.test(extension)) return false;
  if (extensionsFor(type).includes(extension)) return true;
  if (ACTIVE_EXTENSION.test(extension)) return false;
  // The bytes show only the outer form of many formats: source code is text, a wheel is a ZIP, a feed is XML.
  if (type === 'text/plain' || type === UNKNOWN) return true;
  const form = /^(?:application|text)\/(?:.*\+)?(zip|gzip|json|xml)$/.exec(type)?.[1];
  return form !== undefined && (typeOfExtension(extension)?.endsWith(form) ?? true);
}
