import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { extensionFits, extensionsFor, typeOfExtension } from '../../app/rules/file-types.ts';
import { judgeType } from '../../app/rules/type-gate.ts';
import { detect, refine } from '../../main/engine/detect/detect.ts';
import { png, tempDir } from '../support/site.ts';

const DOCX = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document';
const OCTETS = 'application/octet-stream';
const latin1 = (text) => Buffer.from(text, 'latin1');

/** Entries of a ZIP, stored, without the directory at its end. */
const zip = (entries) =>
  Buffer.concat(
    Object.entries(entries).flatMap(([name, content]) => {
      const header = latin1('PK\x03\x04'.padEnd(30, '\0'));
      header.writeUInt32LE(content.length, 18);
      header.writeUInt32LE(content.length, 22);
      header.writeUInt16LE(name.length, 26);
      return [header, latin1(name + content)];
    }),
  );

const PAGE = '<!DOCTYPE html><title>Hello</title>';
const WARNING = '<br />\n<b>Warning</b>:  Undefined $x in <b>/srv/a.php</b> on line <b>4</b><br />\n';
const BODIES = {
  page: PAGE,
  'page after warnings': WARNING + PAGE,
  'page after stray output': `debug: 1\n${PAGE}`,
  'page after a comment': `\ufeff\n<!-- saved -->\n<HTML>`,
  'page with NULs': `\0\0${PAGE}\0`,
  'UTF-16 page': Buffer.from(`\ufeff${PAGE}`, 'utf16le'),
  'Shift_JIS text': latin1('\x93\xfa\x96\x7b\x8c\xea'),
  fragment: '<h1>Not found</h1>',
  'custom element': '<my-app></my-app>',
  xhtml: '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"/>',
  css: 'a { color: red }',
  'css after warnings': `${WARNING}a { color: red }`,
  'css in a style tag': '<style>a { color: red } b { color: blue }',
  'css with a NUL': 'a { color: red }\0',
  'script with tags': 'var free = 1; document.write("<!doctype html><html>")',
  'script in a comment': '<!--\nvar a = 1;\n//-->',
  markdown: '<div align="center">\n\n# Title',
  'quoting text': 'Start with\n<!doctype html>\n',
  words: 'Access denied',
  csv: 'BMW,Audi\n1,2',
  json: '{"html":"<html>"}',
  svg: '<?xml version="1.0"?>\n<!DOCTYPE svg PUBLIC "x" "y">\n<svg xmlns="http://www.w3.org/2000/svg"/>',
  'page opening with svg': '<svg hidden></svg><p>Hi',
  feed: '<?xml version="1.0"?><rss/>',
  subtitles: 'WEBVTT\n\n',
  nothing: '',
  png: png().body,
  jpeg: latin1(`\xff\xd8\xff\xe1AA${'metadata '.repeat(1000)}`),
  icon: latin1('\0\0\x01\0\x01\0\x10\x10\0\0'),
  font: latin1('wOF2\0\x01\0\0'),
  pdf: '%PDF-1.7\n',
  'pdf after warnings': `${WARNING}%PDF-1.7\n`,
  rtf: '{\\rtf1 Hello}',
  zip: zip({ 'a.txt': 'a' }),
  gzip: gzipSync('a'),
  'old Word file': latin1('\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1'.padEnd(600, '\0')),
  program: latin1('MZ\x90\0\x03\0\0\0'),
  noise: createHash('shake256', { outputLength: 3000 }).update('noise').digest(),
};

const detectAt = (body, name, contentType, use = 'page') =>
  detect(Buffer.from(body), { url: `http://a.test/${name}`, contentType, use });

async function outcome(body, name, contentType, use, { allow = [], signInForm = false } = {}) {
  const detection = await detectAt(BODIES[body], name, contentType, use);
  const verdict = judgeType(detection, allow, { signInForm });
  return verdict.keep ? detection.type + (verdict.renamed ? ' renamed' : '') : verdict.reason;
}

/** Each line is: body | name | header | use | outcome. */
function table(text) {
  const rows = text
    .trim()
    .split('\n')
    .map((line) => line.split('|').map((cell) => cell.trim()));
  test.each(rows)('%s at %s, sent as "%s", used as %s: %s', async (body, name, header, use, expected) => {
    expect(await outcome(body, name, header, use)).toBe(expected);
  });
}

describe('what stands in for a file is rejected', () =>
  table(`
    page                    | a.pdf  | application/pdf | page   | html-instead
    page                    | get    | ${DOCX}         | page   | html-instead
    page                    | a.zip  |                 | page   | html-instead
    page                    | a.pdf  | text/plain      | page   | html-instead
    page                    | a.pdf  | text/html       | frame  | html-instead
    page after stray output | a.pdf  | application/pdf | page   | html-instead
    page after warnings     | a.js   | text/html       | script | html-instead
    UTF-16 page             | a.mp3  | audio/mpeg      | media  | html-instead
    fragment                | a.css  | text/css        | style  | html-instead
    page                    | pic    | text/html       | image  | html-instead
    words                   | a.pdf  | application/pdf | page   | text-instead
    words                   | a.zip  | text/html       | page   | text-instead
    words                   | a.svg  | image/svg+xml   | image  | text-instead
    json                    | pic    | application/json| image  | text-instead
    nothing                 | a.png  | image/png       | image  | text-instead
    program                 | a.pdf  | ${OCTETS}       | page   | disguised-program
    program                 | a.txt  | text/plain      | page   | disguised-program
    program                 | a.exe  | image/jpeg      | page   | disguised-program
    zip                     | a.png  | image/png       | image  | cannot-embed
    png                     | a.css  | text/css        | style  | cannot-embed
    noise                   | a      | text/html       | page   | binary-instead
    noise                   | a.js   |                 | script | binary-instead`));

describe('sloppy servers still give a working copy', () =>
  table(`
    page after warnings     | a.php    | text/html              | page     | text/html
    page after stray output | a        |                        | page     | text/html
    page after a comment    | a        | ${OCTETS}              | page     | text/html
    page with NULs          | a        | text/html              | page     | text/html
    UTF-16 page             | a        |                        | page     | text/html
    Shift_JIS text          | a        | TEXT/HTML;charset=sjis | page     | text/html
    page                    | a.html   | text/plain             | page     | text/html
    page                    | File:a.jpg | text/html            | page     | text/html
    fragment                | a        | text/html              | frame    | text/html
    custom element          | a        | text/html              | page     | text/html
    page opening with svg   | a        | text/html              | page     | text/html
    words                   | a.html   |                        | page     | text/html
    nothing                 | a        | text/html              | page     | text/html
    xhtml                   | a        | application/xhtml+xml  | page     | application/xhtml+xml
    xhtml                   | a        | text/html              | page     | text/html
    css                     | a.css    | text/html              | style    | text/css
    css                     | a.css    | text/html              | page     | text/css
    css after warnings      | a.php    | text/html              | style    | text/css renamed
    css in a style tag      | a.css    | text/css               | style    | text/css
    css with a NUL          | a.css    | text/css               | style    | text/css
    nothing                 | a.css    |                        | style    | text/css
    nothing                 | a.js     | text/html              | script   | text/javascript
    script with tags        | a        | text/html              | script   | text/javascript renamed
    script with tags        | a.js     | application/x-javascript | page   | text/javascript
    script in a comment     | a.js     | text/plain             | script   | text/javascript
    json                    | a.json   | application/json       | script   | application/json
    json                    | api      | text/html              | page     | application/json renamed
    json                    | a.json   | application/json       | manifest | application/manifest+json
    feed                    | feed     | text/html              | page     | application/xml renamed
    svg                     | a.svg    | text/plain             | image    | image/svg+xml
    svg                     | a.png    | image/png              | image    | image/svg+xml renamed
    svg                     | a.svg    | text/html              | font     | image/svg+xml
    subtitles               | a.vtt    | ${OCTETS}              | media    | text/vtt
    markdown                | a.md     | ${OCTETS}              | page     | text/markdown
    page                    | a.html.txt | text/plain           | page     | text/plain
    page                    | a.txt    |                        | page     | text/plain
    page                    | source   | text/plain             | page     | text/plain
    page                    | api      | application/json       | page     | text/plain renamed
    quoting text            | a.txt    | text/plain             | page     | text/plain
    words                   | a.ts     | video/mp2t             | page     | text/plain
    csv                     | a.csv    | application/vnd.ms-excel | page   | text/csv
    words                   | a.bat    | application/x-msdownload | page   | text/plain
    words                   | a.dot    | application/msword     | page     | text/plain
    quoting text            | a.pod    |                        | page     | text/plain
    csv                     | cars     |                        | page     | text/plain`));

describe('binary files get their true type', () =>
  table(`
    jpeg               | a.png  | image/png          | image | image/jpeg renamed
    jpeg               | a.JPEG | image/jpg          | image | image/jpeg
    png                | pic    | ${OCTETS}          | image | image/png
    png                | a.ico  | image/x-icon       | image | image/png renamed
    icon               | a.ico  | image/vnd.microsoft.icon | image | image/x-icon
    font               | a.woff2 | text/plain        | font  | font/woff2
    pdf                | a      | text/html          | page  | application/pdf renamed
    pdf after warnings | a.pdf  | application/pdf    | page  | application/pdf
    rtf                | a.doc  | application/msword | page  | application/rtf renamed
    old Word file      | a.doc  |                    | page  | application/msword
    gzip               | a.tar.gz | application/x-tar | page | application/gzip
    program            | a.exe  | application/x-msdos-program | page | application/x-msdownload
    noise              | a.pdf  | application/pdf    | page  | ${OCTETS}`));

test('a sign-in form does not pass for a wiki page', async () => {
  expect(await outcome('page', 'a.pdf', 'text/html', 'page', { signInForm: true })).toBe('sign-in-instead');
  expect(await outcome('page', 'login', 'text/html', 'page', { signInForm: true })).toBe('text/html');
});

test('the allow-list judges bytes, not headers', async () => {
  const allowing = (allow, ...download) => outcome(...download, 'page', { allow });
  expect(await allowing(['image/*'], 'png', 'a', 'text/plain')).toBe('image/png');
  expect(await allowing(['image/*'], 'zip', 'a.png', 'image/png')).toBe('type-not-allowed');
  expect(await allowing(['application/*word*'], 'page', 'a.doc', 'application/msword')).toBe('html-instead');
  expect(await allowing(['application/pdf'], 'noise', 'a.pdf', 'application/pdf')).toBe('type-not-allowed');
  expect(await allowing(['PDF'], 'pdf', 'a', '')).toBe('application/pdf');
  expect(await allowing(['application/javascript'], 'words', 'a.js', '')).toBe('text/javascript');
});

test('a container is judged again once all of it is there', async () => {
  const types = `<Types><Override ContentType="${DOCX}.main+xml"/></Types>`;
  const allow = ['application/*word*'];
  for (const [last, keep] of [
    [{ '[Content_Types].xml': types }, true],
    [{ 'b.txt': 'b' }, false],
  ]) {
    const bytes = zip({ 'filler.bin': 'x'.repeat(20_000), ...last });
    const path = join(tempDir(), 'download');
    writeFileSync(path, bytes);
    const early = await detectAt(bytes, 'get', OCTETS);
    expect(judgeType(early, allow, { signInForm: false }).keep).toBe(true);
    expect(judgeType(await refine(early, path), allow, { signInForm: false }).keep).toBe(keep);
  }
});

test('Content-Disposition outranks the address, and the charset is passed on', async () => {
  const hints = {
    url: 'http://a.test/get.html',
    use: 'page',
    fileName: 'a.csv',
    contentType: 'text/plain; charset="KOI8-R"',
  };
  expect(await detect(Buffer.from('a,b'), hints)).toMatchObject({
    type: 'text/csv',
    declared: 'text/plain',
    charset: 'KOI8-R',
  });
});

test('any bytes get a type', async () => {
  const bodies = fc.tuple(fc.constantFrom(...Object.values(BODIES)), fc.nat(40), fc.uint8Array({ maxLength: 60 }));
  await fc.assert(
    fc.asyncProperty(bodies, fc.string(), async ([start, cut, rest], header) => {
      const { type } = await detectAt(Buffer.concat([Buffer.from(start).subarray(0, cut), rest]), 'a', header);
      expect(type).toMatch(/^[^\s;/]+\/[^\s;/]+$/);
    }),
    { seed: 7, numRuns: 1500 },
  );
});

test('extensions', () => {
  expect(['image/jpeg', 'audio/mpeg', 'application/javascript'].map((type) => extensionsFor(type)[0])).toEqual([
    'jpg',
    'mp3',
    'js',
  ]);
  expect(['HTM', 'mp4', 'xml', 'php', 'com', 'constructor'].map(typeOfExtension)).toEqual([
    'text/html',
    'video/mp4',
    'application/xml',
    undefined,
    undefined,
    undefined,
  ]);
  const fitting = [
    ['text/plain', 'py'],
    ['application/zip', 'whl'],
    [OCTETS, 'iso'],
    ['application/rss+xml', 'xml'],
  ];
  const unfit = [
    ['text/html', 'php'],
    ['text/plain', 'html'],
    ['image/png', 'jpg'],
    ['application/pdf', 'aspx'],
    [OCTETS, 'svg'],
  ];
  expect([...fitting, ...unfit].filter(([type, extension]) => extensionFits(type, extension))).toEqual(fitting);
});
