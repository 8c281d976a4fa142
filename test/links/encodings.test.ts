import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import { expect, test } from 'vitest';
import { scanDocument } from '../../main/engine/links/scan.ts';
import { pageText } from '../../main/engine/links/text.ts';
import { found, rewritten, spliced } from './support.ts';

const cyrillic = (text) => Buffer.from(createSinglebyteEncoder('windows-1251')(text));
const multibyte = (encoding, text) => Buffer.from(createMultibyteEncoder(encoding)(text));
const keep = () => undefined;

test('a path is decoded, and a query stays in the encoding of the page', () => {
  const page = cyrillic('<a href="/мир?q=кот&amp;e=&#x4e2d;">');
  expect(found(page, 'text/html', 'windows-1251')).toEqual(['page /мир?q=%EA%EE%F2&e=%26%2320013%3B']);
});

test.each([
  [
    '<!doctype html><html lang=ru><head><title>ж',
    '<!doctype html><html lang=ru><head><meta charset="windows-1251"><title>ж',
  ],
  ['<!-- c --><!doctype html><p>ж', '<!-- c --><!doctype html><meta charset="windows-1251"><p>ж'],
  ['<meta http-equiv=content-type content="text/html; charset=utf-8">ж', '<meta charset="windows-1251">ж'],
  ['<meta charset=cp1251>ж', '<meta charset=cp1251>ж'],
  ['<p>plain', '<p>plain'],
  ['<link rel=stylesheet href=a>', '<meta charset="windows-1251"><link rel=stylesheet href=a>'],
])('what only the header said is written into %s', (page, saved) => {
  expect(spliced(cyrillic(page), keep, 'text/html', 'windows-1251')).toEqual(cyrillic(saved));
});

test('a stylesheet and an SVG file are mended too, but only against a header', () => {
  expect(rewritten('a{content:"é"}', keep, 'text/css', 'utf-8')).toBe('@charset "utf-8";a{content:"é"}');
  expect(rewritten('@charset "latin1";a{content:"é"}', keep, 'text/css', 'utf-8')).toBe(
    '@charset "utf-8";a{content:"é"}',
  );
  expect(rewritten('a{content:"é"}', keep, 'text/css')).toBe('a{content:"é"}');
  expect(spliced(cyrillic('<svg>ж</svg>'), keep, 'image/svg+xml', 'cp1251')).toEqual(
    cyrillic('<?xml version="1.0" encoding="windows-1251"?><svg>ж</svg>'),
  );
});

test('a byte order mark overrules the header, and a late declaration counts', () => {
  expect(rewritten('\ufeff<a href=/é>', (value) => encodeURI(value), 'text/html', 'latin1')).toBe(
    '\ufeff<a href=/%C3%A9>',
  );
  expect(found(cyrillic(`<style>${' '.repeat(2000)}</style><meta charset=cp1251><a href=ж>`))).toEqual(['page ж']);
});

test.each(['utf-16le', 'utf-16be'])('%s stays as it is, and gains a mark', (encoding) => {
  const encode = (text) =>
    encoding === 'utf-16le' ? Buffer.from(text, 'utf16le') : Buffer.from(text, 'utf16le').swap16();
  const page = encode('㰼𝒳<a href="/é#f">');
  expect(found(page, 'text/html', encoding)).toEqual(['page /é']);
  expect(spliced(page, () => 'e.html', 'text/html', encoding)).toEqual(encode('\ufeff㰼𝒳<a href="e.html#f">'));
});

test('a byte inside a character is never taken for syntax', () => {
  expect(found(multibyte('shift_jis', 'a{content:"表";b:url("ソ.png")}'), 'text/css', 'sjis')).toEqual([
    'image ソ.png',
  ]);
  expect(found(multibyte('iso-2022-jp', '七<a title="あ" href="滋.html">'), 'text/html', 'iso-2022-jp')).toEqual([
    'page 滋.html',
  ]);
});

test('the text of a page is what a reader sees', () => {
  const page = cyrillic(`<html lang=ru><title>Мир</title><style>p{}</style><h1>A &amp; <b>B</b>C</h1><p>один\n два
    <script>no</script><noscript>no</noscript><template><template></template>no</template><pre>x\ny</pre>end`);
  expect(pageText(page, 'windows-1251')).toEqual({ title: 'Мир', lang: 'ru', text: 'A & BC\nодин два\nx\ny\nend' });
});

test('a stylesheet that declares nothing is read in the encoding of its page', () => {
  const { references } = scanDocument(cyrillic('a{b:url(кот.png)}'), 'text/css', undefined, 'windows-1251');
  expect(references[0].value).toBe('кот.png');
});
