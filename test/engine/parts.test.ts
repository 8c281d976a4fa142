import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { toAddress } from '../../app/rules/url-key.ts';
import { Resolver } from '../../main/engine/admit/resolver.ts';
import { scannersReady } from '../../main/engine/links/scan.ts';
import { WriteQueue } from '../../main/engine/mirror/write-queue.ts';
import { flatten, scanNow, unflatten } from '../../main/engine/scanner/scan-job.ts';

const joined = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((all) => all.join(''));

test('remembering links never changes what they resolve to', async () => {
  const base = fc.tuple(fc.constantFrom('http://a.test/', 'https://b.test:8/'), joined('a/', 'b/', '/', 'p', '?x=/y/'));
  const link = joined('../', '../', './', '/', 'a', 'a/', '..', '?q', ' ', '\\', 'http:', 'https://', 'c:', '%2e', '#');
  const resolver = new Resolver();
  const property = fc.property(base, link, (parts, value) => {
    const from = toAddress(parts.join(''));
    expect(resolver.at(from)(value)).toBe(toAddress(value, from));
  });
  await fc.assert(property, { seed: 1, numRuns: 20_000 });
});

test('a scan crosses threads unchanged', async () => {
  await scannersReady('text/html');
  const page = Buffer.from('<a href=a><a href=b><img src=c><form action=d><a href=e><script>"f.js"</script>');
  const scan = () => scanNow(page, { type: 'text/html' });
  expect(scan().scan.references).toHaveLength(6);
  expect(unflatten(structuredClone(flatten(scan()))).scan.references).toEqual(scan().scan.references);
});

test('a write that failed fails every flush, until it is made good or discarded', () => {
  const folder = mkdtempSync(join(tmpdir(), 'writes-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const queue = new WriteQueue(join(folder, 'missing'), false);
  queue.write(1, Buffer.from('one'));
  expect(() => queue.flush()).toThrow('ENOENT');
  expect(() => queue.flush()).toThrow('ENOENT');
  mkdirSync(join(folder, 'missing'));
  const sizes = Array.from({ length: 1500 }, (_, n) => (n % 300 === 0 ? n * 2500 : n));
  for (const [n, size] of sizes.entries()) queue.write(n + 2, Buffer.alloc(size, n));
  queue.flush();
  expect(readFileSync(join(folder, 'missing', '1'), 'utf8')).toBe('one');
  const isWhole = (size, n) => readFileSync(join(folder, 'missing', `${n + 2}`)).equals(Buffer.alloc(size, n));
  expect(sizes.every(isWhole)).toBe(true);
});
