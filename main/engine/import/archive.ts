import { accessSync, constants, existsSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { Refusal } from '../../../app/errors.ts';
import type { ArchiveFacts } from '../../../app/imports.ts';
import { ArchiveFile } from './archive-file.ts';
import type { Finding } from './capture.ts';
import { cachePath, cachesOf, readHttrack } from './httrack.ts';
import { httrackOptions } from './httrack-options.ts';
import { aboutWacz, readWacz } from './wacz.ts';
import { type Reading, readWarc } from './warc.ts';

const ENDING = /\.(?:warc(?:\.gz)?(?:\.open)?|wacz)$/i;
/** If no page comes in so many answers, the first file is where the crawl began. */
const ANSWERS_TO_A_PAGE = 200;

/** An HTTrack project, or WARC and WACZ files. */
export interface Archive {
  kind: ArchiveFacts['kind'];
  path: string;
  files: string[];
}

function kindOfFile(path: string): 'warc' | 'wacz' | undefined {
  using file = new ArchiveFile(path);
  const opening = file.bytesAt(0, 16).toString('latin1');
  if (opening.startsWith('PK\x03\x04')) return 'wacz';
  return opening.startsWith('\x1f\x8b') || /^\s*WARC\//.test(opening) || ENDING.test(path) ? 'warc' : undefined;
}

/** Undefined if `path` is none. Any file of an HTTrack project's own, such as its index.html, stands for the project. */
export function archiveAt(path: string): Archive | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory() && !stats?.isFile()) return undefined;
  const near =
    ENDING.test(path) && stats.isFile()
      ? []
      : [path, path.replace(/\.whtt$/i, ''), dirname(path), dirname(dirname(path))];
  const isOwn = (dir: string): boolean => dir === path || stats.isFile() || basename(path) === 'hts-cache';
  const project = near.find((dir) => isOwn(dir) && existsSync(cachePath(dir, '.')));
  if (project) return { kind: 'httrack', path: project, files: cachesOf(project) };
  // Browsertrix keeps a crawl's files in `archive`.
  const folders = stats.isFile()
    ? []
    : [path, join(path, 'archive')].filter((dir) => statSync(dir, { throwIfNoEntry: false })?.isDirectory());
  const inside = folders.flatMap((dir) =>
    readdirSync(dir)
      .filter((name) => ENDING.test(name))
      .sort()
      .map((name) => join(dir, name)),
  );
  const files = stats.isFile() ? [path] : inside.filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  const kind = files[0] === undefined ? undefined : kindOfFile(files[0]);
  return kind && { kind, path, files };
}

export function openArchive(path: string): Archive {
  try {
    accessSync(path, constants.R_OK);
  } catch {
    throw new Refusal('bad-input', `${path} ${existsSync(path) ? 'cannot be read' : 'does not exist'}.`);
  }
  const archive = archiveAt(path);
  if (!archive)
    throw new Refusal(
      'bad-input',
      `${path} is not an HTTrack project (a folder with hts-cache in it), a WARC file or a WACZ file.`,
    );
  if (archive.files.length > 0) return archive;
  throw new Refusal(
    'bad-input',
    `${path} has no hts-cache/new.zip, which holds the pages as the site sent them. HTTrack writes it unless its cache is turned off.`,
  );
}

export async function* findingsIn({ kind, path, files }: Archive, reading: Reading): AsyncGenerator<Finding> {
  if (kind === 'httrack') return yield* readHttrack(path);
  for (const file of files)
    yield* kindOfFile(file) === 'wacz' ? readWacz(file, reading) : readWarc({ path: file }, reading);
}

export const sizeOf = ({ files }: Archive): number => files.reduce((sum, file) => sum + statSync(file).size, 0);

/** The first page that the archive holds. */
async function firstAddress(archive: Archive): Promise<string | undefined> {
  const folder = mkdtempSync(join(tmpdir(), 'sitefold-import-'));
  const urls: string[] = [];
  let spooled = 0;
  try {
    for await (const finding of findingsIn(archive, { isPeek: true, spool: () => join(folder, String(spooled++)) })) {
      if (!('capture' in finding)) continue;
      const { url, status, headers, fault } = finding.capture;
      if (status !== 200 || fault || url.endsWith('/robots.txt')) continue;
      if (/html/i.test(headers['content-type'] ?? '')) return url;
      if (urls.push(url) === ANSWERS_TO_A_PAGE) break;
    }
    return urls[0];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** What a copy of this archive starts with. It reads only as far as it must. */
export async function describeArchive(typed: string): Promise<ArchiveFacts> {
  const archive = openArchive(typed);
  const { kind, path, files } = archive;
  const { settings, unmatched } = kind === 'httrack' ? httrackOptions(path) : { settings: {}, unmatched: [] };
  const about = kind === 'wacz' ? await aboutWacz(files[0] as string) : undefined;
  const named = 'startUrls' in settings ? settings.startUrls : about?.startUrls;
  const startUrls = named?.length ? named : [await firstAddress(archive)].filter((url) => url !== undefined);
  if (startUrls.length === 0) throw new Refusal('bad-input', `${path} holds no page or file that can be read.`);
  const name = about?.title?.trim() || basename(path).replace(ENDING, '');
  return { kind, path, name, settings: { ...settings, startUrls }, unmatched };
}
