import type { Source } from './source.ts';

/** A lookup in a table, with a script's or a stylesheet's extension close behind. */
const MAY_HOLD_TABLE = /\}\s*\)?\s*\[\w+\][^;]{0,40}?\.(?:m?js|css)\b/;
const END_OF_NAME = /\.(?:m?js|css)(?=\\?["'`])/g;
const LONGEST_NAME = 300;
/** A relative path whose file name carries a content hash, as bundlers write them. */
const HASHED_PATH = /^\w[\w@~%[\]()./-]*\/[^/\s]*?(?=[\w-]{0,63}[\dA-Z])[\w-]{8,64}(?:\.\w{1,10})?\.\w+$/;

let chunksInTables: ((code: string) => string[]) | undefined;

/** The parser is large, so it is not loaded at start-up. */
export async function chunkParserReady(): Promise<void> {
  chunksInTables ??= (await import('./chunk-tables.ts')).chunksInTables;
}

/** The names of the further files that a bundle may load, as seen from a folder that it does not spell out. */
export function findChunks(source: Source): string[] {
  const code = source.view.toString('latin1');
  const listed = Array.from(code.matchAll(END_OF_NAME), ({ 0: ending, index }) => {
    const before = code.slice(Math.max(0, index - LONGEST_NAME), index);
    const quote = Math.max(...['"', "'", '`'].map((mark) => before.lastIndexOf(mark)));
    return quote < 0 ? '' : before.slice(quote + 1) + ending;
  }).filter((path) => HASHED_PATH.test(path));
  return [...new Set([...listed, ...((MAY_HOLD_TABLE.test(code) && chunksInTables?.(code)) || [])])];
}

/**
 * The folder that chunk names are relative to. A bundle's scripts lie among its chunks, so if one is
 * `/app/static/js/main.js` and a chunk is `static/js/2.js`, that folder is `/app/`. Otherwise it is the script's own.
 */
export function chunkFolder(names: string[], script: string): string {
  const { origin, pathname } = new URL(script);
  const folders = new Set(names.map((name) => /^[^/]+\//.exec(name)?.[0]));
  const places = [...folders]
    .map((folder) => (folder ? pathname.lastIndexOf(`/${folder}`) : -1))
    .filter((at) => at >= 0);
  return origin + pathname.slice(0, (places.length > 0 ? Math.min(...places) : pathname.lastIndexOf('/')) + 1);
}

/** Whether a name starts with a folder that the script is in, and has one more below it. */
export const liesAmong = (name: string, script: string): boolean => {
  const folders = /^\w[^/]*\/[^/]+\//.exec(name)?.[0];
  return folders !== undefined && script.includes(`/${folders}`);
};
