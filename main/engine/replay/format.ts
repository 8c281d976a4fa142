/** What the files in `_sitefold/` hold. The engine writes them and the script in the page reads them. */
import { isCacheBuster } from '../render/conventions.ts';

export { LARGEST_STORED_VALUE, RUNTIME } from '../render/conventions.ts';

export const REPLAY_FOLDER = '_sitefold';
/** Starts the specifier of a static import, which is replaced with a blob's address when the module is linked. */
export const IMPORT_MARK = 'sitefold-import:';
/** The types that keep the browser from acting on a page's modules and import maps itself. */
export const HELD_MODULE = 'sitefold/module';
export const HELD_IMPORT_MAP = 'sitefold/importmap';

/** A saved file as scripts may read it. From `file://` a page can load only classic scripts, so each piece is one. */
export interface Piece {
  url: string;
  headers: Record<string, string>;
  /** One of the two is set. */
  text?: string;
  base64?: string;
}

/** An original address and its file. Several addresses may lead to one file, whose own address comes first. */
export type Entry = [key: string, url: string, path: string];

/** The part of the index that every page loads. The rest is in `shards` files, by the hash of a key or a path. */
export interface Index {
  entries: Entry[];
  shards: number;
  /** The origin that each host's folder stands for. */
  origins: Record<string, string>;
  hasSearch: boolean;
}

export const SEARCH_PATH = 'search';
export const piecePath = (path: string): string => `files/${path}${path.endsWith('.js') ? '' : '.piece.js'}`;
export const shardPath = (shard: number): string => `index/${shard}.js`;
export const sourcePath = (path: string): string => `pages/${path}.js`;

/** FNV-1a. */
export function hashOf(text: string, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

/** Equal for the ways in which a script may spell an address that it asks for at the time `now`. */
export function keyOf({ host, pathname, searchParams }: URL, now: number, body?: string): string {
  const path = pathname.replace(/\/(index\.html?)?$/, '').replace(/%[\da-f]{2}/gi, (code) => {
    const character = String.fromCharCode(Number.parseInt(code.slice(1), 16));
    return /[!$&-.0-9:;=@-~]/.test(character) ? character : code.toUpperCase();
  });
  const pairs = [...searchParams].filter(([name, value]) => !isCacheBuster(value || name, now));
  const query = pairs.map((pair) => pair.map(encodeURIComponent).join('=')).sort();
  const posted = body === undefined ? '' : `#${hashOf(body).toString(36)}${hashOf(body, 1).toString(36)}`;
  return `${host}${path}${query.length > 0 ? `?${query.join('&')}` : ''}${posted}`;
}
