import { posix } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  caseless,
  dispositionName,
  fallbackPath,
  guessPath,
  hrefBetween,
  leadsBetween,
  pathFor,
} from '../../main/engine/mirror/names.ts';

const HTML = 'text/html';
const unmarked = (path) => path.replace(/-[\da-f]{10}/g, '-#');

test.each([
  ['/', HTML, 'index.html'],
  ['/guide', HTML, 'guide/index.html'],
  ['/release/1.2', HTML, 'release/1.2/index.html'],
  ['/x.php', HTML, 'x.php.html'],
  ['/x.php?id=1', HTML, 'x.php-id-1-#.html'],
  ['/doku.php?id=shelf1%3Atool1', 'text/html', 'doku.php-shelf1_tool1-#.html'],
  ['/index.php?title=%E6%97%A5%E6%9C%AC+%2F..%2F', 'text/html', 'index.php-日本-#.html'],
  ['/?p=7&sid=8&token=a', 'text/html', 'index-p-7-#.html'],
  [`/commit/?id=${'a1'.repeat(20)}`, 'text/html', 'commit/index-a1a1a1a-#.html'],
  ['/style.css?ver=6.1', 'text/css', 'style-#.css'],
  ['/wiki/File:Map.png', HTML, 'wiki/File_Map.png-#.html'],
  ['/x.html', 'application/xhtml+xml', 'x.html.xhtml'],
  ['/%E6%97%A5%20a.html', HTML, '日 a.html'],
  ['/con.html', HTML, '_con-#.html'],
  ['/inc./a%2Fb.html', HTML, 'inc_-#/a_b-#.html'],
  ['/.git/config', 'text/plain', '_-#.git/config.txt'],
  ['/theme', 'text/css', 'theme.css'],
  ['/s.css?v=2', 'text/css', 's-#.css'],
  ['/a.jpg', 'image/webp', 'a.jpg.webp'],
  ['/A.JPEG', 'image/jpeg', 'A.JPEG'],
  ['/setup.py', 'text/plain', 'setup.py'],
  ['/a.tar.gz?x', 'application/gzip', 'a-#.tar.gz'],
])('%s as %s is %s', (path, type, name) => {
  expect(unmarked(pathFor(`http://h.test${path}`, type))).toBe(`h.test/${name}`);
});

test('a host has a folder that is not one of the names of the copy itself', () => {
  const folderOf = (host) => unmarked(pathFor(`http://${host}/`, HTML)).split('/')[0];
  expect(['h.test:8080', '[::1]:81', 'index.html', '.sitefold', 'nul.test', '..'].map(folderOf)).toEqual([
    'h.test_8080',
    '[__1]_81-#',
    '_index.html',
    '_-#.sitefold',
    '_nul-#.test',
    '._-#',
  ]);
});

test('a long path of a manual stays as it is, and longer ones keep their files together', () => {
  const path = `docs.example.test/en/java/javase/17/docs/api/${'package/'.repeat(7)}class-use/${'Name'.repeat(14)}.html`;
  expect(pathFor(`http://${path}`, HTML)).toBe(path);
  const [one, two] = ['one', 'two'].map((name) => pathFor(`http://h.test/${'deep/'.repeat(80)}${name}.html`, HTML));
  expect(hrefBetween(one, two)).toBe('two.html');
});

test.each([
  ['/a.html', 'page', HTML],
  ['/a?b', 'page', HTML],
  ['/a.aspx', 'frame', HTML],
  ['/a.pdf', 'page', 'application/pdf'],
  ['/theme.php', 'style', 'text/css'],
  ['/a.png?v=1', 'image', 'image/png'],
])('the guess for %s is right', (path, use, type) => {
  expect(guessPath(`http://h.test${path}`, use)).toBe(pathFor(`http://h.test${path}`, type));
});

test('a download has the name it was given, in a folder of its own', () => {
  const [one, two] = [1, 2].map((id) => pathFor(`http://h.test/get.php?id=${id}`, 'application/pdf', 'Report.pdf'));
  expect(unmarked(one)).toBe('h.test/get-#/Report.pdf');
  expect(one).not.toBe(two);
  expect(pathFor('http://h.test/logo.png', 'image/png', 'upload-7.png')).toBe('h.test/logo.png');
});

test.each([
  ['attachment; filename="a; \\"b\\".pdf"', 'a; "b".pdf'],
  ["attachment; filename=plain.pdf; FILENAME*=UTF-8''%E2%82%AC.pdf", '€.pdf'],
  ["attachment; filename*=iso-8859-1'en'%E9.pdf", 'é.pdf'],
  [`inline; filename=${Buffer.from('é 1.pdf').toString('latin1')}`, 'é 1.pdf'],
  ['attachment; filename="..\\../up.pdf"', 'up.pdf'],
  ['attachment; filename=".."', undefined],
  ['attachment', undefined],
])('the name in %s', (header, name) => expect(dispositionName(header)).toBe(name));

test('twins fold together, and a fallback steps round a file that is in the way', () => {
  expect(caseless('h/CAFE\u0301/ΟΔΟΣ')).toBe(caseless('h/café/οδοσ'));
  expect(unmarked(fallbackPath('h/a.png/b/c.html', 'http://h/a.png/b/c.html', 'h/a.png'))).toBe('h/a.png-#/b/c-#.html');
});

const PIECES = [
  '/',
  '/',
  '.',
  '..',
  '%2e',
  '%2F',
  '%5C',
  '%00',
  '%20',
  '%',
  '%E9',
  ':',
  '*',
  '?',
  'con',
  'NUL',
  'a',
  'é',
  '𝒳',
  '\u202e',
  '.html',
  ',',
  "'",
  '%23',
  'n'.repeat(70),
  '語'.repeat(40),
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 20, size: 'max' }).map((parts) => parts.join(''));
const keys = text.map((path) => new URL(`http://h.test/${path}`).href);
const types = fc.constantFrom(HTML, 'text/css', 'application/pdf', 'application/octet-stream', 'x/unheard-of');

test('an address is right as written only if a browser would reach the file by it', async () => {
  const path = fc
    .array(fc.constantFrom('a', 'b', 'a.b', 'a%', 'a:b'), { minLength: 1, maxLength: 3 })
    .map((steps) => `host/${steps.join('/')}`);
  const property = fc.property(path, path, fc.nat(4), fc.nat(3), (from, to, ups, dropped) => {
    const href = '../'.repeat(ups) + to.split('/').slice(dropped).join('/');
    const reaches =
      /^[\w./]*$/.test(href) && new URL(href, `file:///x/y/z/copy/${from}`).href === `file:///x/y/z/copy/${to}`;
    expect(leadsBetween(href, from, to)).toBe(reaches && href !== '');
  });
  await fc.assert(property, { seed: 5, numRuns: 5000 });
});

test('every name is valid everywhere, stays inside its host, and can be linked to', async () => {
  const property = fc.property(keys, types, fc.option(text, { nil: undefined }), keys, (key, type, given, from) => {
    const first = pathFor(key, type, given);
    const second = fallbackPath(first, key);
    const paths = [first, second, fallbackPath(second, key)];
    expect(new Set(paths.map(caseless)).size).toBe(3);
    for (const path of paths) {
      expect(path.startsWith('h.test/') && posix.normalize(path) === path && path.isWellFormed()).toBe(true);
      expect(path.length).toBeLessThanOrEqual(180);
      for (const name of path.split('/')) {
        expect(name).not.toMatch(/[<>:"\\|?*\p{Cc}\u202e]|[. ]$|^$|^(con|nul) *(\.|$)/iu);
        expect(Buffer.byteLength(name)).toBeLessThanOrEqual(255);
      }
      const page = pathFor(from, HTML);
      const base = `file:///copy/${page.split('/').map(encodeURIComponent).join('/')}`;
      expect(decodeURIComponent(new URL(hrefBetween(page, path), base).pathname)).toBe(`/copy/${path}`);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: Number(process.env.FUZZ_RUNS ?? 1000) });
});
