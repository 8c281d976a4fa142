import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { zstdDecompressSync } from 'node:zlib';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { exportCopy } from '../../main/engine/export/export.ts';
import { copy } from '../support/copy.ts';
import { file, page, serve, tempDir } from '../support/site.ts';
import { copiedSite, LARGE } from './support.ts';

/** Reads a ZIM file by its specification. */
async function zimOf(made) {
  const to = join(tempDir(), 'site.zim');
  await exportCopy(made.dir, { format: 'zim', to });
  const zim = readFileSync(to);
  const long = (at) => Number(zim.readBigUInt64LE(at));
  expect(zim.toString('hex', 0, 8)).toBe('5a494d0406000100');
  expect(
    createHash('md5')
      .update(zim.subarray(0, long(72)))
      .digest(),
  ).toEqual(zim.subarray(long(72)));
  const types = zim.toString('utf8', 80, zim.indexOf('\0\0', 80)).split('\0');
  const entries = Array.from({ length: zim.readUInt32LE(24) }, (_, index) => {
    const at = long(long(32) + 8 * index);
    const [type, number] = [types[zim.readUInt16LE(at)], zim.readUInt32LE(at + 8)];
    const [path, title] = zim.toString('utf8', at + (type ? 16 : 12), at + 600).split('\0');
    const key = `${String.fromCharCode(zim[at + 3])}/${path}`;
    if (!type) return { key, redirect: number };
    const start = long(long(48) + 8 * number);
    const cluster =
      zim[start] === 5 ? zstdDecompressSync(zim.subarray(start + 1, zstdEnd(start))) : zim.subarray(start + 1);
    const blob = 4 * zim.readUInt32LE(at + 12);
    return { key, title, type, bytes: cluster.subarray(cluster.readUInt32LE(blob), cluster.readUInt32LE(blob + 4)) };
  });
  function zstdEnd(start) {
    const starts = Array.from({ length: zim.readUInt32LE(28) }, (_, number) => long(long(48) + 8 * number));
    return starts.find((other) => other > start);
  }
  const get = (key) => entries.find((entry) => entry.key === key);
  return { entries, get, main: entries[entries[zim.readUInt32LE(64)].redirect] };
}

const isSorted = (texts) =>
  texts.every((text, at) => at === 0 || Buffer.compare(Buffer.from(texts[at - 1]), Buffer.from(text)) <= 0);

test('a ZIM file holds the copy, sorted, with its main page, titles and metadata', async () => {
  const { site, made } = await copiedSite();
  const { entries, get, main } = await zimOf(made);
  expect(isSorted(entries.map(({ key }) => key))).toBe(true);
  expect(main.key).toBe(`C/${site.folder}/index.html`);
  expect(get(`C/${site.folder}/large.txt`).bytes.equals(LARGE)).toBe(true);
  expect(get(`C/${site.folder}/s.css`)).toMatchObject({ type: 'text/css', title: '' });
  expect(get(`C/${site.folder}/café.html`).bytes.toString()).toMatch(/^\ufeff.*Crème brûlée/s);

  const listing = get('X/listing/titleOrdered/v1').bytes;
  const titles = Array.from({ length: listing.length / 4 }, (_, at) => entries[listing.readUInt32LE(4 * at)].title);
  expect(titles).toEqual(expect.arrayContaining(['Café', 'Harbour', '旅行', 'Contents and search']));
  expect(isSorted(titles)).toBe(true);
  const metadata = ['Title', 'Language', 'Creator'].map((name) => get(`M/${name}`).bytes.toString());
  expect(metadata).toEqual(['Travel & <b>notes', 'eng', site.host]);
  expect(PNG.sync.read(get('M/Illustration_48x48@1').bytes)).toMatchObject({ width: 48, height: 48 });
});

test("a ZIM file has the site's icon and language, and depends on nothing outside it", async () => {
  const icon = new PNG({ width: 100, height: 100 });
  icon.data.fill(Buffer.from([200, 0, 0, 255]));
  const script = '<script>const tag = \'<a href="">\'</script>';
  const home = page(
    'Ein sehr langer Titel, der nicht in die Liste passt',
    `<img src="/gone.png"><a href="">here</a>${script}`,
    '<link rel="icon" href="/i.png">',
  );
  const site = await serve({
    '/': { ...home, body: home.body.replace('<meta', '<html lang="de-AT"><meta') },
    '/i.png': file('image/png', PNG.sync.write(icon)),
  });
  const { get, main } = await zimOf(await copy(site, { render: 'never' }));
  expect(main.bytes.toString()).toContain(
    `<img data-live="${site.url('/gone.png')}"><a href="#">here</a>${script.replace('f=', 'f\\u003d')}`,
  );
  expect(get('M/Language').bytes.toString()).toBe('deu');
  expect(get('M/Title').bytes.toString()).toHaveLength(30);
  expect([...PNG.sync.read(get('M/Illustration_48x48@1').bytes).data.subarray(-4)]).toEqual([200, 0, 0, 255]);
});
