/** Between original addresses and the copy's files. */
import { type Entry, hashOf, type Index, keyOf, type Piece, piecePath, shardPath } from '../format.ts';
import { encodePath, FOLDER, load, ROOT } from './pieces.ts';

/** In a file's query, this holds the address that a script has moved the page to without a load. */
const MOVED_TO = '?sitefold-at=';
const real = window.location;
const ROOT_PATH = new URL(ROOT).pathname;
const { url: ownAddress = '', base } = (document.currentScript as HTMLScriptElement).dataset;
const own = new URL(ownAddress);

const byKey = new Map<string, Entry[]>();
const byPath = new Map<string, Entry>();
const shardLoads = new Map<number, Promise<void>>();
const loadedShards = new Set<number>();
let index: Index;

/** The addresses that were asked for and are not in the copy. */
export const missed: { url: string; use: 'asset' | 'script' | 'image' | 'other'; at: number }[] = [];

function learn(entries: Entry[]): void {
  for (const entry of entries) {
    byKey.set(entry[0], [...(byKey.get(entry[0]) ?? []), entry]);
    if (!byPath.has(entry[2])) byPath.set(entry[2], entry);
  }
}

export function useIndex(given: Index): void {
  index = given;
  learn(given.entries);
}

/** Where the page's scripts believe they are. */
export function here(): URL {
  const isMoved = real.search.startsWith(MOVED_TO);
  const rest = isMoved
    ? decodeURIComponent(real.search.slice(MOVED_TO.length))
    : own.pathname + (real.search || own.search);
  return new URL(`${own.origin}/${rest.slice(1)}${real.hash}`);
}

export const baseAddress = (): string => base ?? here().href;
export const declaredBase = base;
/** The route that a page was saved at, where the site keeps its routes in the fragment. */
export const ownRoute = own.hash;

/** The address of this very file that makes `here` give `url`. */
export function staying({ pathname, search, hash }: URL): string {
  const isOwn = pathname === own.pathname && (search !== '' || own.search === '');
  const query = isOwn ? (search === own.search ? '' : search) : MOVED_TO + encodeURIComponent(pathname + search);
  return real.href.replace(/[?#].*/s, '') + query + hash;
}

/** The path in the copy that a real address names, be it the file's or its piece's. */
export function pathAt(address: string): string | undefined {
  const [file = ''] = address.split(/[?#]/, 1);
  const pieces = `${FOLDER}files/`;
  const inside = file.startsWith(pieces)
    ? file.slice(pieces.length).replace(/\.piece\.js$/, '')
    : file.slice(ROOT.length);
  try {
    return file.startsWith(ROOT) ? decodeURIComponent(inside) : undefined;
  } catch {
    return undefined;
  }
}

export const ownPath = pathAt(real.href.replace(/\/(?=$|[?#])/, '/index.html'));
export const fileAddress = (path: string): string => ROOT + encodePath(path);

const isRelative = (value: string): boolean => !/^\s*(\/|[a-z][a-z\d+.-]*:)/i.test(value);
export const isLoadable = (value: string): boolean => !/^\s*(#|$|(?!https?:|file:)[a-z][a-z\d+.-]*:)/i.test(value);

/** The file that a value would name if it were one of the copy's own links. A script's relative address may not be. */
function pathNamedBy(value: string): string | undefined {
  const isOwn = isRelative(value) ? !/^[?#]|^$/.test(value) : value.startsWith(ROOT);
  return isOwn ? pathAt(URL.parse(value, real.href)?.href ?? '') : undefined;
}

/** The address that a value stands for on the site. */
export function original(value: string, from = baseAddress()): URL | undefined {
  const path = pathNamedBy(value);
  const entry = path === undefined ? undefined : byPath.get(path);
  const [folder = '', ...names] = path?.split('/') ?? [];
  // With only a part of the index at hand, the file's name has to tell.
  const isLikely = (index.shards > 0 && /\.html($|[?#])/.test(value)) || !isRelative(value);
  const origin = isLikely && Object.hasOwn(index.origins, folder) ? index.origins[folder] : undefined;
  const known =
    entry?.[1] ?? (origin && `${origin}/${encodePath(names.join('/')).replace(/(^|\/)index\.html$/, '$1')}`);
  if (known) {
    const { search, hash } = new URL(value, real.href);
    const url = new URL(path === ownPath ? own : known);
    return Object.assign(url, search && { search }, hash && { hash });
  }
  // The place of the folder on this computer is no address on the site.
  if (ROOT_PATH !== '/' && (value.startsWith(ROOT) || value.startsWith(ROOT_PATH))) return undefined;
  // The browser has resolved `/x` against the file's address.
  const unresolved = value.startsWith(`${real.protocol}//${real.host}/`) && real.host !== own.host;
  return URL.parse(unresolved ? value.slice(`${real.protocol}//${real.host}`.length) : value, from) ?? undefined;
}

export interface Wanted {
  /** Relative addresses are the site's, as seen from here. */
  from?: string;
  /** The JSON of a query that is sent by POST. */
  body?: string;
  /** An address with a query that was never saved is not answered by the same path without it. */
  exact?: boolean;
}

/** Gives the file, null if there is none, or else the shard that has to be loaded to tell. */
function search(value: string, { from, body, exact }: Wanted): Entry | null | number {
  const lacking = (name: string): number | undefined => {
    const shard = hashOf(name) % index.shards;
    return index.shards === 0 || loadedShards.has(shard) ? undefined : shard;
  };
  const path = body === undefined && !(from && isRelative(value)) ? pathNamedBy(value) : undefined;
  if (path !== undefined && !value.includes('?')) {
    const found = byPath.get(path) ?? lacking(path);
    if (found !== undefined) return found;
  }
  const url = from ? URL.parse(value, from) : null;
  const wanted = url && !value.startsWith(ROOT) ? url : original(value);
  if (!wanted) return null;
  wanted.hash = '';
  const key = keyOf(wanted, Date.now(), body);
  for (const each of exact || body !== undefined ? [key] : [key, key.replace(/\?.*/s, '')]) {
    const entries = byKey.get(each);
    const found = entries?.find((entry) => entry[1] === wanted.href) ?? lacking(each) ?? entries?.[0];
    if (found !== undefined) return found;
  }
  return null;
}

/** The file for an address: null if there is none, undefined if only `find` can tell. */
export function findNow(value: string, wanted: Wanted = {}): Entry | null | undefined {
  const found = search(value, wanted);
  return typeof found === 'number' ? undefined : found;
}

export async function find(value: string, wanted: Wanted = {}): Promise<Entry | null> {
  for (;;) {
    const shard = search(value, wanted);
    if (typeof shard !== 'number') return shard;
    const loading =
      shardLoads.get(shard) ??
      load<Entry[]>(shardPath(shard)).then((entries) => {
        learn(entries ?? []);
        loadedShards.add(shard);
      });
    shardLoads.set(shard, loading);
    await loading;
  }
}

export function noteMissed(value: string, use: (typeof missed)[number]['use'], from?: string): void {
  const url = original(value, from)?.href;
  if (url && missed.push({ url, use, at: performance.now() }) > 1000) missed.shift();
}

/** The saved answer to an address, as scripts may read it. */
export async function pieceFor(value: string, wanted: Wanted = {}): Promise<Piece | undefined> {
  const entry = await find(value, wanted);
  return entry ? load<Piece>(piecePath(entry[2])) : undefined;
}
