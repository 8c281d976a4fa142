import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { crc32, deflateRawSync, gzipSync } from 'node:zlib';
import { NO_SECRETS } from '../../main/engine/fetch/secrets.ts';
import { describeArchive } from '../../main/engine/import/archive.ts';
import { startRun } from '../../main/engine/run.ts';
import { Store } from '../../main/engine/store/store.ts';
import { Plans } from '../../main/service/operations/plans.ts';
import { filesOf } from '../support/copy.ts';
import { tempDir } from '../support/site.ts';

const lines = (fields) =>
  Object.entries(fields)
    .map(([name, value]) => `${name}: ${value}\r\n`)
    .join('');
export const digestOf = (body) => `sha1:${createHash('sha1').update(body).digest('hex')}`;

export function record(type, url, block, fields = {}) {
  const head = {
    'WARC-Type': type,
    'WARC-Target-URI': url,
    'WARC-Date': '2019-05-01T10:00:00Z',
    ...fields,
    'Content-Length': Buffer.byteLength(block),
  };
  return Buffer.concat([`WARC/1.0\r\n${lines(head)}\r\n`, block, '\r\n\r\n'].map((part) => Buffer.from(part)));
}

/** The record of a reply as `serve` takes it. */
export function response(url, { status = 200, headers = {}, body = '' }, fields = {}) {
  const block = Buffer.concat([Buffer.from(`HTTP/1.1 ${status} Whatever\r\n${lines(headers)}\r\n`), Buffer.from(body)]);
  return record('response', url, block, { 'WARC-Payload-Digest': digestOf(body), ...fields });
}

export const zipped = (records) => Buffer.concat(records.map((each) => gzipSync(each)));

export function saved(name, bytes, dir = tempDir()) {
  mkdirSync(dirname(join(dir, name)), { recursive: true });
  writeFileSync(join(dir, name), bytes);
  return join(dir, name);
}

/** A project as HTTrack leaves it: pages in its cache, other files in its mirror, and no ZIP directory. */
export function httrackProject(options, replies) {
  const dir = tempDir();
  const entries = Object.entries(replies).flatMap(
    ([url, { status = 200, headers, body = '', save = url.slice(7).replace(':', '_') }]) => {
      const type = headers['content-type'].split(';')[0];
      const isCached = type === 'text/html';
      if (!isCached && !save.includes('..')) saved(save.replace(/^C:.My Web Sites.Old./, ''), body, dir);
      const fields = {
        'X-In-Cache': Number(isCached),
        'X-StatusCode': status,
        'X-Size': body.length,
        ...headers,
        'content-type': type,
        'X-Save': save,
      };
      const [extra, content] = [
        Buffer.from(`HTTP/1.1 ${status} OK\r\n${lines(fields)}`),
        Buffer.from(isCached ? body : ''),
      ];
      const [header, packed] = [Buffer.alloc(30), deflateRawSync(content)];
      header.write('PK\x03\x04\x14\0\0\0\x08');
      for (const [at, value] of [
        [14, crc32(content)],
        [18, packed.length],
        [22, content.length],
        [26, url.length + extra.length * 2 ** 16],
      ])
        header.writeUInt32LE(value, at);
      return [header, Buffer.from(url), extra, packed];
    },
  );
  saved('hts-cache/new.zip', Buffer.concat(entries), dir);
  saved(
    'hts-cache/doit.log',
    `\ufeff${options}\r\nFile generated automatically on Tue, 05 Mar 2013 12:00:00, do NOT edit\r\n`,
    dir,
  );
  return dir;
}

export const runOn = (dir, job, options = {}) =>
  startRun({
    dir,
    job,
    secrets: NO_SECRETS,
    attended: false,
    scanThreads: 0,
    onProgress() {},
    onSecrets() {},
    ...options,
  });

export async function planned(path, settings = {}) {
  const dir = join(tempDir(), 'copy');
  return new Plans(undefined).import(dir, await describeArchive(path), { settings, names: 'flag' });
}

export async function imported(path, settings = {}) {
  const { dir, job, project } = await planned(path, settings);
  const outcome = await runOn(dir, job).done;
  using store = Store.read(dir);
  const files = Object.entries(filesOf(dir)).flatMap(([path, text]) =>
    path.includes('/') ? [[path.slice(path.indexOf('/')), text]] : [],
  );
  return { dir, outcome, settings: project.settings, files: Object.fromEntries(files), gaps: store.ledger.gaps() };
}
