import * as fc from 'fast-check';
import { Tokenizer } from 'htmlparser2';
import { expect, test } from 'vitest';
import { splice } from '../../main/engine/links/splice.ts';
import { Dialect, TagReader } from '../../main/engine/links/tag-reader.ts';
import { pageText } from '../../main/engine/links/text.ts';
import { found, scan } from './support.ts';

const RUNS = { seed: 7, numRuns: Number(process.env.FUZZ_RUNS ?? 2000) };
const soup = (pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 50, size: 'max' }).map((parts) => parts.join(''));

const MARKUP = [
  '<a ',
  '<img ',
  '<p>',
  '</a>',
  ' href=',
  ' src=',
  ' href="',
  '"',
  "'",
  '>',
  '<',
  '/',
  '=',
  ' ',
  '\n',
  'x',
  '<!--',
  '-->',
];
const ALL = [
  ...MARKUP,
  ...`<script> <script\ttype=module> <script\ttype=importmap> </script> <style> </style> <svg> <![CDATA[ ]]> <iframe\tsrcdoc="
    <base\thref=/b/> <meta\thttp-equiv=refresh\tcontent="0; <input\ttype=password> <noscript> \tsrcset= \tstyle=" \tdata-x= \tcrossorigin
    url( ) ( @import image-set( { } [ ; : , \\ # ? & &amp; &quot; &#x &#35; import from import( import.meta.url \` \${ /* // ./a.js a.png
    é 𝒳 \0 \x1b$B \ufeff`.split(/[ \n]+/),
];
const TYPES = ['text/html', 'text/html', 'image/svg+xml', 'text/css', 'text/javascript', 'application/manifest+json'];
const CHARSETS = [undefined, 'utf-8', 'shift_jis', 'iso-2022-jp', 'utf-16le', 'koi8-r', 'replacement', 'nonsense'];
const documents = fc.oneof(
  { weight: 9, arbitrary: soup(ALL).map((text) => Buffer.from(text)) },
  { weight: 1, arbitrary: fc.uint8Array({ maxLength: 200 }).map((bytes) => Buffer.from(bytes)) },
);

test('any input scans, its spans lie in order inside it, and splicing nothing changes nothing', async () => {
  const property = fc.property(
    documents,
    fc.constantFrom(...TYPES),
    fc.constantFrom(...CHARSETS),
    (bytes, type, charset) => {
      const result = structuredClone(scan(bytes, type, charset));
      let reached = 0;
      for (let i = 0; i < result.spans.length; i += 4) {
        const [start, end] = result.spans.subarray(i);
        expect(reached <= start && start <= end && end <= bytes.length).toBe(true);
        reached = start;
      }
      if (result.texts.length === 0) expect(splice(bytes, result, [])).toBe(bytes);
      const replacements = result.references.map(() => 'new');
      expect(splice(bytes, result, replacements)).toEqual(splice(bytes, result, replacements));
      expect(pageText(bytes, charset).text).not.toContain('\n\n');
    },
  );
  await fc.assert(property, RUNS);
});

function addressesByLibrary(markup) {
  const values = [];
  let tag = new Map();
  let name = '';
  let value = '';
  const endTag = () =>
    values.push(...[...tag].filter(([key]) => key === 'href' || key === 'src').map(([, text]) => text));
  const handlers = {
    onopentagname: () => (tag = new Map()),
    onattribname: (start, end) => ([name, value] = [markup.slice(start, end), '']),
    onattribdata: (start, end) => (value += markup.slice(start, end)),
    onattribend: () => tag.has(name) || tag.set(name, value),
    onopentagend: endTag,
    onselfclosingtag: endTag,
  };
  const tokenizer = new Tokenizer(
    { decodeEntities: false },
    new Proxy(handlers, { get: (all, key) => all[key] ?? (() => {}) }),
  );
  tokenizer.write(markup);
  tokenizer.end();
  return values;
}

test('the tag reader agrees with htmlparser2', async () => {
  const dialect = new Dialect([], ['href', 'src']);
  const property = fc.property(soup([...MARKUP, '<textarea>', '</textarea>', '<style>', '</style>']), (markup) => {
    // The library ends a closing tag at its first `>`, where browsers mind quotes.
    fc.pre(!/<\/[a-z][^>]*=/.test(markup));
    const values = [];
    for (const tag = new TagReader(Buffer.from(markup), dialect); tag.next(); ) {
      const attributes = tag.closing ? [] : tag.attributes.slice(0, tag.attributeCount);
      values.push(...attributes.map(({ valueStart, valueEnd }) => markup.slice(valueStart, valueEnd)));
    }
    expect(values).toEqual(addressesByLibrary(markup));
  });
  await fc.assert(property, RUNS);
});

test.each([
  ['deep nesting', '<div><svg>'.repeat(100_000)],
  ['many attributes', `<p ${'data-a=. src=. '.repeat(50_000)}>`],
  ['a huge address', `<img src="data:,${'&amp;'.repeat(200_000)}">`],
  ['a huge inline picture', `<style>a { b: url(data:,${'A'.repeat(1_000_000)}) }</style>`],
  ['nested srcdoc', `${'<iframe/srcdoc='.repeat(50_000)}></iframe>`],
  ['deep brackets', `<script type=module>import a from 'a'; ${'({['.repeat(100_000)}</script>`],
])('%s does not hide the next link', (_, markup) => {
  expect(found(`${markup}<a href=last>`)).toContain('page last');
});
