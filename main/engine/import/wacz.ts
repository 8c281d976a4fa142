import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { type Entry, openPromise, type ZipFile } from 'yauzl';
import type { Finding } from './capture.ts';
import { inflateTo, type Reading, readWarc } from './warc.ts';

const STORED = 0;
const MOST_SEEDS = 1000;
const LARGEST_LIST = 64 * 2 ** 20;

/** Undefined for a file whose directory is lost, as that of a cut one is. */
async function openZip(path: string): Promise<{ zip: ZipFile; entries: Entry[] } | undefined> {
  const zip = await openPromise(path, { autoClose: false }).catch(() => undefined);
  const entries = await (zip && Array.fromAsync(zip.eachEntry()).catch(() => zip.close()));
  return zip && entries ? { zip, entries } : undefined;
}

export async function* readWacz(path: string, reading: Reading): AsyncGenerator<Finding> {
  const opened = await openZip(path);
  if (!opened) {
    // The WARC files inside are stored as they are, so their records can be found all the same.
    for await (const finding of readWarc({ path }, reading)) if (!('damage' in finding)) yield finding;
    yield { damage: `${basename(path)} is cut short, or its directory is damaged` };
    return;
  }
  const { zip, entries } = opened;
  try {
    for (const entry of entries.filter(({ fileName }) => /\.warc(?:\.gz)?$/i.test(fileName))) {
      const name = entry.fileName;
      const start = (await zip.readLocalFileHeaderPromise(entry, { minimal: true }).catch(() => undefined))
        ?.fileDataStart;
      const stretch = { path, name, start, end: (start ?? 0) + entry.compressedSize };
      const spooled = start !== undefined && entry.compressionMethod !== STORED && reading.spool();
      const isWhole = spooled ? (await inflateTo(spooled, stretch, reading.signal)) !== undefined : start !== undefined;
      if (start !== undefined) yield* readWarc(spooled ? { path: spooled, name } : stretch, reading);
      if (!isWhole) yield { damage: `${name} in ${basename(path)} is damaged` };
    }
  } finally {
    zip.close();
  }
}

/** The title and the addresses that a WACZ file says its crawl began at, as far as that can be read. */
export async function aboutWacz(path: string): Promise<{ title?: string; startUrls: string[] }> {
  const opened = await openZip(path);
  async function linesOf(name: string): Promise<string[]> {
    const entry = opened?.entries.find(
      ({ fileName, uncompressedSize }) => fileName === name && uncompressedSize <= LARGEST_LIST,
    );
    return opened && entry ? Array.fromAsync(createInterface(await opened.zip.openReadStreamPromise(entry))) : [];
  }
  try {
    const { title, mainPageUrl } = JSON.parse((await linesOf('datapackage.json')).join('\n'));
    const pages = (await linesOf('pages/pages.jsonl'))
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .filter(({ url }) => url);
    const seeds = pages
      .filter(({ seed }) => seed)
      .slice(0, MOST_SEEDS)
      .map(({ url }) => url);
    const startUrls = [...new Set([mainPageUrl ?? seeds[0] ?? pages[0]?.url, ...seeds])];
    return {
      title: typeof title === 'string' ? title : undefined,
      startUrls: startUrls.filter((url) => typeof url === 'string' && /^https?:\/\//.test(url)),
    };
  } catch {
    return { startUrls: [] };
  } finally {
    opened?.zip.close();
  }
}
