import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { looksLikeSitemap, MOST_BYTES, MOST_ENTRIES, readSitemap } from '../../main/engine/links/sitemap.ts';

async function read(content, step = 65_536) {
  const bytes = Buffer.from(content);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += step) yield bytes.subarray(at, at + step);
  }
  const reading = readSitemap(chunks());
  const entries = [];
  for (;;) {
    const { done, value } = await reading.next();
    if (done) return { entries, locs: entries.map(({ loc }) => loc), reason: value?.reason };
    entries.push(...value);
  }
}

const ONE = 'http://a.test/é?x=1&y';
const TWO = 'http://a.test/2';
const urlset = (...locs) => `<urlset>${locs.map((loc) => `<url><loc>${loc}</loc></url>`).join('\r\n')}</urlset>`;
const clean = urlset('http://a.test/é?x=1&amp;y', TWO);

describe('every format and untidy spelling gives the same entries', () => {
  test.each(
    Object.entries({
      clean,
      'bare ampersand': urlset(ONE, TWO),
      'CDATA and references': urlset('\n <![CDATA[http://a.test/é?x=1&]]>&#x79; ', TWO),
      'BOM and blank lines': `\ufeff\r\n\r\n<?xml version="1.0"?><?xml-stylesheet href="s.xsl"?>${clean}`,
      'UTF-16': Buffer.from(`\ufeff${clean}`, 'utf16le'),
      'UTF-16BE without a BOM': Buffer.from(clean, 'utf16le').swap16(),
      'Latin-1': Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${clean}`, 'latin1'),
      'wrongly declared UTF-16': `<?xml version="1.0" encoding="utf-16"?>${clean}`,
      'long opening comment': `<!--${'é'.repeat(9000)}-->${clean}`,
      'server noise': `<br />\n<b>Notice</b>:  x in <b>a.php</b> on line <b>3</b><br />\n${clean}cached <b>now`,
      prefixed: clean.replace(/<(\/?)/g, '<$1sm:'),
      images: clean.replaceAll('<url>', '<url><image:image><image:loc>http://a.test/i.png</image:loc></image:image>'),
      gzipped: gzipSync(clean),
      'gzipped with padding': Buffer.concat([gzipSync(clean), Buffer.alloc(20_000)]),
      text: `\ufeff# pages\r\n\r\n  ${ONE} \r${TWO}`,
      rss: `<rss><channel><link>http://a.test/</link><item><atom:link href="http://a.test/no"/><link>${ONE}</link></item><item><guid>${TWO}</guid></item><item><guid>7</guid></item></channel></rss>`,
      rdf: `<rdf:RDF><channel><link>http://a.test/</link></channel><item><link>${ONE}</link></item><item><link>${TWO}</link></item></rdf:RDF>`,
      atom: `<feed><link href="http://a.test/"/><entry><link rel="edit" href="http://a.test/no"/><link href="${ONE}"/></entry><entry><link rel="alternate" href="${TWO}"/></entry></feed>`,
    }),
  )('%s', async (_name, content) => {
    for (const step of [3, 65_536])
      expect(await read(content, step)).toMatchObject({ locs: [ONE, TWO], reason: undefined });
  });
});

test('an index lists sitemaps', async () => {
  const { entries } = await read(`<sitemapindex><sitemap><loc>${TWO}</loc></sitemap></sitemapindex>`);
  expect(entries).toEqual([{ loc: TWO, isSitemap: true }]);
});

test.each([
  '',
  'Not found',
  `See\nalso\n${TWO}`,
  '{"a":1}',
  `<!doctype html><!-- <urlset> --><p>${clean}`,
  `<html>${clean}</html>`,
])('"%s" is not a sitemap', async (content) => {
  expect(await read(content)).toMatchObject({ locs: [], reason: 'not-a-sitemap' });
  expect(looksLikeSitemap(Buffer.from(content))).toBe(false);
});

test('sniffing knows a root, packed or not', () => {
  for (const bytes of [Buffer.from(`<?xml version="1.0"?><!-- hi -->${clean}`), gzipSync(clean)])
    expect(looksLikeSitemap(bytes)).toBe(true);
});

test('entries before damage count, and a cut one does not', async () => {
  for (const content of [clean.slice(0, -22), clean.replace('2</loc>', '2</lo>')]) {
    expect(await read(content)).toMatchObject({ locs: [ONE], reason: 'damaged-sitemap' });
  }
  const lines = Array.from({ length: 5000 }, (_, index) => `http://a.test/${index * 7919}/end`);
  const packed = gzipSync(lines.join('\n'));
  const { locs, reason } = await read(packed.subarray(0, packed.length / 2));
  expect(reason).toBe('damaged-sitemap');
  expect(locs.length).toBeGreaterThan(1000);
  expect(locs).toEqual(lines.slice(0, locs.length));
});

test('an error of the connection is not blamed on the sitemap', async () => {
  async function* broken() {
    yield Buffer.from('<urlset>');
    throw new Error('connection lost');
  }
  await expect(readSitemap(broken()).next()).rejects.toThrow('connection lost');
});

test('entities are never expanded', async () => {
  const { locs } = await read(`<!DOCTYPE urlset [<!ENTITY big "boom">]>${urlset('http://a.test/&big;')}`);
  expect(locs).toEqual(['http://a.test/&big;']);
});

test('the limits hold', async () => {
  const full = `${TWO}\n`.repeat(MOST_ENTRIES);
  expect((await read(full)).reason).toBeUndefined();
  const over = await read(full + TWO);
  expect([over.locs.length, over.reason]).toEqual([MOST_ENTRIES, 'too-many-entries']);
  const bomb = gzipSync(Buffer.concat([Buffer.from(`${TWO}\n`), Buffer.alloc(MOST_BYTES, ' ')]), { level: 1 });
  expect(await read(bomb)).toMatchObject({ locs: [TWO], reason: 'sitemap-too-large' });
  expect((await read(`<urlset>${'<a>'.repeat(1000)}`)).reason).toBe('damaged-sitemap');
});
