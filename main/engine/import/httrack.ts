import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { ArchiveFile, damageAt } from './archive-file.ts';
import { type Capture, type Extent, type Finding, headersIn } from './capture.ts';

const ENTRY = Buffer.from('PK\x03\x04', 'latin1');
const DIRECTORY = /^504b(?:0102|0506)/;
const HEADER_BYTES = 30;
const KEPT_HEADERS = ['last-modified', 'etag', 'location', 'content-disposition'];

export const cachePath = (dir: string, name: string): string => join(dir, 'hts-cache', name);

/** HTTrack writes whatever bytes the system or the site gave it. */
export const textOf = (bytes: Buffer): string => bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');

/** When the project was last run. A copied folder has lost the dates of its files. */
function lastRunOf(dir: string): number {
  const log = existsSync(cachePath(dir, 'doit.log')) ? readFileSync(cachePath(dir, 'doit.log'), 'latin1') : '';
  return (
    Date.parse(/generated automatically on (.*?), do NOT/.exec(log)?.[1] ?? '') || statSync(cachePath(dir, '.')).mtimeMs
  );
}

/** The file in the mirror that the cache names. Old versions name it by its whole path on the computer of the day. */
function mirrored(root: string, saved: Buffer): Extent | undefined {
  const steps = textOf(saved).split(/[\\/]+/);
  for (let from = 0; from < Math.max(1, steps.length - 1); from++) {
    try {
      // The cache of a folder from someone else may name any path.
      const file = realpathSync.native(join(root, ...steps.slice(from)));
      const stats = statSync(file);
      if (file.startsWith(root + sep) && stats.isFile()) return { file, offset: 0, length: stats.size };
    } catch {}
  }
  return undefined;
}

/** The cache is a ZIP file with an entry for each address, whose extra field holds the response's headers. */
function* entriesOf(root: string, path: string, date: number): Generator<Finding> {
  using file = new ArchiveFile(path);
  // Entry by entry, since an interrupted run leaves no directory, and a large one a wrong count.
  for (let at = 0; at < file.size; ) {
    const from = at;
    const header = file.bytesAt(at, HEADER_BYTES);
    if (DIRECTORY.test(header.toString('hex', 0, 4))) return;
    const isEntry = header.length === HEADER_BYTES && header.subarray(0, 4).equals(ENTRY);
    const field = (offset: number, bytes: number): number => (isEntry ? header.readUIntLE(offset, bytes) : 0);
    const [checksum, length, size, nameLength, extraLength] = [
      field(14, 4),
      field(18, 4),
      field(22, 4),
      field(26, 2),
      field(28, 2),
    ];
    const named = file.bytesAt(at + HEADER_BYTES, nameLength + extraLength);
    const offset = at + HEADER_BYTES + nameLength + extraLength;
    at = offset + length;
    const isWhole = isEntry && (at === file.size || file.bytesAt(at, 2).toString('latin1') === 'PK');
    const cached = headersIn(named.toString('latin1', nameLength));
    const status = Number(cached['x-statuscode']);
    if (status >= 200) {
      const name = textOf(named.subarray(0, nameLength));
      const charset = cached['x-charset'] ? `; charset=${cached['x-charset']}` : '';
      const headers = Object.fromEntries(KEPT_HEADERS.flatMap((kept) => (cached[kept] ? [[kept, cached[kept]]] : [])));
      if (cached['content-type']) headers['content-type'] = cached['content-type'] + charset;
      const capture: Capture = { url: name.includes('://') ? name : `http://${name}`, date, status, headers };
      if (cached['x-in-cache'] !== '0') {
        const packed = field(8, 2) ? ({ as: 'deflate', skip: 0, size, checksum } as const) : undefined;
        Object.assign(capture, { body: { file: path, offset, length, packed }, digest: `${checksum} ${size}` });
        if (!isWhole) capture.fault = "HTTrack's cache ends or is damaged in the middle of it";
      } else if (status < 300) {
        capture.body = mirrored(root, Buffer.from(cached['x-save'] ?? '', 'latin1'));
        capture.digest = capture.body?.file;
        if (!capture.body) capture.fault = "its file is missing from HTTrack's mirror";
        else if (capture.body.length < Number(cached['x-size']))
          capture.fault = "its file in HTTrack's mirror is cut short";
      }
      yield { capture };
    }
    if (!isWhole) {
      at = file.find(ENTRY, from + 1, file.size);
      yield { damage: damageAt(path, from, at, at === file.size) };
    }
    yield { read: at - from };
  }
}

/** `old.zip` is the run before the last. After an interrupted update it alone knows of most files. */
export const cachesOf = (dir: string): string[] =>
  ['old.zip', 'new.zip'].map((name) => cachePath(dir, name)).filter((path) => existsSync(path));

export function* readHttrack(dir: string): Generator<Finding> {
  const [root, lastRun, caches] = [realpathSync.native(dir), lastRunOf(dir), cachesOf(dir)];
  for (const path of caches) {
    const isLatest = path === caches.at(-1);
    for (const finding of entriesOf(
      root,
      path,
      isLatest ? lastRun : Math.min(statSync(path).mtimeMs, lastRun - 1000),
    )) {
      // An update deletes or replaces the files of the run before it, which is no damage.
      if (isLatest || !('damage' in finding || ('capture' in finding && finding.capture.fault))) yield finding;
    }
  }
}
