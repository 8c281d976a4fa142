import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { WARCParser } from 'warcio';
import { exportCopy } from '../../main/engine/export/export.ts';
import { tempDir } from '../support/site.ts';
import { copiedSite, hasUnzip, LARGE } from './support.ts';

const digest = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
const lines = (bytes) => String(bytes).trimEnd().split('\n');
const jsonIn = (line) => JSON.parse(line.slice(line.indexOf(' {')));

/** Reads with Webrecorder's parser, which has no part in writing. */
async function recordsOf(bytes) {
  const records = [];
  for await (const record of new WARCParser([bytes], { parseHttp: false })) {
    const block = Buffer.from(await record.readFully());
    const split = block.indexOf('\r\n\r\n') + 4;
    records.push({
      version: record.warcHeaders.statusline,
      type: record.warcType,
      url: record.warcTargetURI,
      field: (name) => record.warcHeader(name),
      block,
      head: block.toString('latin1', 0, split),
      payload: block.subarray(split),
    });
  }
  return records;
}

test.each(['copy.warc', 'copy.warc.gz'])('%s holds the original responses with their digests', async (name) => {
  const { site, made } = await copiedSite();
  const to = join(tempDir(), name);
  await exportCopy(made.dir, { format: 'warc', to });
  const bytes = readFileSync(to);
  expect(String(name.endsWith('.gz') ? gunzipSync(bytes) : bytes)).not.toContain('SECRET');

  const records = await recordsOf(bytes);
  const at = (path) => records.find(({ url }) => url === site.url(path));
  expect(records[0].type).toBe('warcinfo');
  expect(new Set(records.map(({ url }) => url)).size).toBe(records.length);
  for (const { version, type, field, block, head, payload } of records) {
    expect(version).toBe('WARC/1.1');
    expect(field('WARC-Block-Digest')).toBe(digest(block));
    if (type !== 'response') continue;
    expect(field('WARC-Payload-Digest')).toBe(digest(payload));
    expect(head).toContain(`content-length: ${payload.length}\r\n`);
  }
  expect(String(at('/').payload)).toContain('<img src="/logo.png">');
  expect(at('/old').head).toMatch(/^HTTP\/1.1 302 Found\r\n.*location: \/harbour.html\r\n/s);
  expect(String(at('/harbour.html').payload)).toContain('Boats leave');
  expect(at('/harbour.html').head).not.toContain('content-encoding');
  expect(at('/caf%C3%A9.html').payload.toString('latin1')).toContain('Crème');
  expect(at('/large.txt').payload.equals(LARGE)).toBe(true);
  for (const pair of [
    ['/item?sid=1', '/item?sid=2'],
    ['/guide/', '/guide/index.html'],
  ]) {
    const [response, revisit] = pair.map(at).sort((a, b) => a.type.localeCompare(b.type));
    expect(revisit.type).toBe('revisit');
    expect(revisit.field('WARC-Refers-To')).toBe(response.field('WARC-Record-ID'));
    expect(revisit.field('WARC-Payload-Digest')).toBe(digest(response.payload));
  }
});

test.skipIf(!hasUnzip)('a WACZ file lists its parts, and its index leads to every record', async () => {
  const { site, made } = await copiedSite();
  const to = join(tempDir(), 'copy.wacz');
  await exportCopy(made.dir, { format: 'wacz', to });
  const part = (path) => execFileSync('unzip', ['-p', to, path], { maxBuffer: 2 ** 26 });

  const manifest = JSON.parse(part('datapackage.json'));
  expect(manifest).toMatchObject({ profile: 'data-package', wacz_version: '1.1.1', mainPageUrl: site.url() });
  expect(JSON.parse(part('datapackage-digest.json')).hash).toBe(digest(part('datapackage.json')));
  expect(manifest.resources).toHaveLength(4);
  for (const { path, hash, bytes } of manifest.resources)
    expect([digest(part(path)), part(path).length]).toEqual([hash, bytes]);
  expect(lines(part('pages/pages.jsonl')).map((line) => JSON.parse(line).title)).toContain('旅行');

  const [warc, packedIndex] = [part('archive/data.warc.gz'), part('indexes/index.cdx.gz')];
  const slice = (bytes, { offset, length }) => bytes.subarray(+offset, +offset + +length);
  const blocks = lines(part('indexes/index.idx')).slice(1).map(jsonIn);
  const index = blocks.flatMap((block) => lines(gunzipSync(slice(packedIndex, block))));
  expect(index).toEqual(index.toSorted());
  expect(index).toHaveLength((await recordsOf(warc)).length - 1);
  for (const entry of index.map(jsonIn)) {
    const [record] = await recordsOf(gunzipSync(slice(warc, entry)));
    expect([record.url, record.field('WARC-Payload-Digest')]).toEqual([entry.url, entry.digest]);
  }
});
