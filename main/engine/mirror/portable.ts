import { hash } from 'node:crypto';

/** Windows allows 259 characters in all. This leaves some 70 for the folder that the copy is in. */
export const LONGEST_PATH = 180;
/** In UTF-8 bytes. File systems allow 255, and a name may still grow by a mark and an extension. */
const LONGEST_NAME = 140;
const LONGEST_HOST = 64;
/** What is left of an overlong path's folders, so that its file keeps a name one can read. */
const LONGEST_KEPT_FOLDERS = 110;
const MARK_DIGITS = 10;
const MARK_LENGTH = MARK_DIGITS + 1;

const ORDINARY = /^[\w-][\w.-]{0,99}$/;
/** What some system forbids, and what is invisible or turns text round. The two joiners are part of Persian words. */
const FORBIDDEN = /[<>:"/\\|?*]|(?![\u200c\u200d])\p{C}/gu;
const DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|clock\$|(com|lpt)[\d¹²³]) *(\.|$)/i;
/** Tools act on what they find in these, and Windows may take `name~1` for the short form of another name. */
const SPECIAL = /^\.(git|hg|svn|sitefold)$|^[^.]{1,6}~\d$/i;

/** A short suffix that tells names apart by what they stand for. */
export const markOf = (identity: string): string => `-${hash('sha1', identity).slice(0, MARK_DIGITS)}`;

export function splitName(name: string): [stem: string, extension: string] {
  const at = name.search(/(?<=.)(\.tar)?\.[a-z\d]{1,12}$/is);
  return at < 0 ? [name, ''] : [name.slice(0, at), name.slice(at)];
}

export function withMark(name: string, mark: string): string {
  const [stem, extension] = splitName(name);
  return stem + mark + extension;
}

/** The name itself if every system accepts it. Otherwise a mended one, marked so that it stays distinct. */
export function portableName(name: string, longest = LONGEST_NAME): string {
  const isOrdinary = ORDINARY.test(name) && !name.endsWith('.') && name.length <= longest;
  if (isOrdinary && !DEVICE.test(name)) return name;

  let mended = name.replace(FORBIDDEN, '_').replace(/^ |[. ]$|^$/g, '_');
  if (DEVICE.test(mended) || SPECIAL.test(mended)) mended = `_${mended}`;
  if (mended === name && Buffer.byteLength(name) <= longest) return name;
  const [stem, extension] = splitName(mended);
  return cut(stem, longest - MARK_LENGTH - extension.length) + markOf(name) + extension;
}

/** `host` is a URL's, with its port if that is not the default. */
export function hostFolder(host: string): string {
  // The entry page has this name.
  return host === 'index.html' ? `_${host}` : portableName(host.replace(/:(\d+)$/, '_$1'), LONGEST_HOST);
}

/** Joins portable names, shortening the path if Windows could not open it. Files of one folder stay together. */
export function portablePath(folders: string[], name: string): string {
  let folder = folders.join('/');
  if (folder.length + 1 + name.length <= LONGEST_PATH) return `${folder}/${name}`;
  if (folder.length > LONGEST_KEPT_FOLDERS + MARK_LENGTH + 2) {
    folder = `${folder.slice(0, folder.lastIndexOf('/', LONGEST_KEPT_FOLDERS))}/_${markOf(folder)}`;
  }
  const room = LONGEST_PATH - folder.length - 1;
  return `${folder}/${name.length <= room ? name : portableName(name, room)}`;
}

/** The longest start of `text` that takes at most `bytes` in UTF-8. */
export function cut(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}
