import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { Output } from '../../main/engine/export/output.ts';
import { ZipWriter } from '../../main/engine/export/zip-writer.ts';
import { tempDir } from '../support/site.ts';
import { hasUnzip } from './support.ts';

const entry = (name, compress = true) => ({ name, modified: new Date(), compress });
const unzip = (...args) => execFileSync('unzip', args, { maxBuffer: 2 ** 28 });

async function zipOf(fill) {
  const path = join(tempDir(), 'test.zip');
  await Output.to(path, async (output) => {
    const zip = new ZipWriter(output);
    await fill(zip);
    await zip.finish();
  });
  return path;
}

test.skipIf(!hasUnzip)('100,000 entries make a sound ZIP64 file', async () => {
  const path = await zipOf(async (zip) => {
    for (let n = 0; n < 100_000; n++) await zip.add(entry(`f/${n}.txt`), Buffer.from(`${n}`.repeat(n % 50 ? 1 : 200)));
  });
  expect(String(unzip('-tq', path))).toContain('No errors detected');
  expect(String(unzip('-Zt', path))).toMatch(/^100000 files/);
  expect(String(unzip('-p', path, 'f/99999.txt'))).toBe('99999');
});

test.skipIf(!hasUnzip)('streamed entries read back, also with ZIP64 sizes', async () => {
  const bytes = randomBytes(1_500_000);
  const chunks = () => Readable.from([bytes.subarray(0, 1000), bytes.subarray(1000)]);
  const path = await zipOf(async (zip) => {
    await zip.add(entry('empty'), Buffer.alloc(0));
    await zip.add(entry('whole'), bytes);
    await zip.addStream(entry('deflated'), bytes.length, chunks());
    await zip.addStream(entry('stored', false), bytes.length, chunks());
    await zip.addStream(entry('wide'), 2 ** 32, chunks());
  });
  expect(String(unzip('-tq', path))).toContain('No errors detected');
  for (const name of ['whole', 'deflated', 'stored', 'wide']) expect(unzip('-p', path, name).equals(bytes)).toBe(true);
});
