/** What the files in `_sitefold/` hold. The engine writes them and the script in the page reads them. */

export const REPLAY_FOLDER = '_sitefold';
/** The one global that replay adds. Rewritten scripts and pieces call it. */
export const RUNTIME = '__sitefold';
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

const CLOCK_SLACK_MS = 15 * 60_000;

/** The time of asking or a random number, which a script adds only to get past caches. */
export function isCacheBuster(value: string, now: number): boolean {
  if (/^0\.\d{8,}$/.test(value)) return true;
  return /^\d{10}(\d{3})?$/.test(value) && Math.abs(Number(value.padEnd(13, '0')) - now) < CLOCK_SLACK_MS;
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

/** Loaders that keep code in `localStorage` ask for whatever they lack, which no recording could foresee. */
export const LARGEST_STORED_VALUE = 65_536;
