import { expect, test } from 'vitest';
import { found, rewritten } from './support.ts';

test.each([
  ['@import "a"; @import url(b) supports(background: url(no)); a { content: "c" }', ['style a', 'style b']],
  [
    String.raw`a { b: URL( 'x y' ), url(p\(1\)), url("\68 ex"), url(#local) }`,
    ['image x y', 'image p(1)', 'image hex'],
  ],
  ['a { b: image-set("l" 1x type("image/avif"), url(h) 2x) }', ['image l', 'image h']],
  ['@font-face { src: local("A"), url(f?v=1#x) format("woff") } a { b: url(i) }', ['font f?v=1', 'image i']],
  ['@namespace url(http://n.test/); /* url(no) */ @media print { a { b: url(yes) } }', ['image yes']],
])('stylesheet %s', (css, references) => expect(found(css, 'text/css')).toEqual(references));

test('a module has its addresses rewritten, and its names left', () => {
  const code = (a, b, c, d) =>
    `import x from "${a}"; export * from '${b}'; import 'react'; import(\`${c}\`); import(name); // import "/no"
     new URL('${d}', import.meta.url)`;
  const result = rewritten(
    code('/a.js', '../b.js', '/c.js', '/d.png'),
    (value) => value.replace(/^\//, ''),
    'text/javascript',
  );
  expect(result).toBe(code('./a.js', '../b.js', './c.js', 'd.png'));
});

test('an import map serves the inline modules after it', () => {
  const page = `<script type=importmap>{"imports": {"lit": "/lit.js", "kit/": "/kit/", "near/": "./near/"}}</script>
    <script type=module>import 'lit'; import 'kit/a.js'</script>`;
  expect(found(page).filter((line) => !line.startsWith('guess'))).toEqual([
    'script /lit.js',
    'live page /kit/',
    'script /kit/a.js',
  ]);
  expect(rewritten(page, (value) => (value === '/lit.js' ? 'lit.js' : undefined))).toContain('"lit": "./lit.js"');
});

test('literals that name an asset are guesses, and never rewritten', () => {
  const code = `load('search.js'); img.src = "/i/a.png?v=2"; ext = '.js'; say("see a.png"); go('/a.html'); get('https://cdn.test/b.js')`;
  expect(found(code, 'text/javascript')).toEqual(['guess script search.js', 'guess image /i/a.png']);
  expect(rewritten(code, () => 'changed', 'text/javascript')).toBe(code);
});

test('guesses are bounded', () => {
  const code = Array.from({ length: 5000 }, (_, i) => `"${i}.png"`).join();
  expect(found(code, 'text/javascript')).toHaveLength(200);
});

test('a manifest has its icons rewritten', () => {
  const manifest = '{"name": "src", "icons": [{"src": "\\/i.png", "type": "image/png"}]}';
  expect(JSON.parse(rewritten(manifest, (value) => `..${value}`, 'application/manifest+json'))).toEqual({
    name: 'src',
    icons: [{ src: '../i.png', type: 'image/png' }],
  });
});

test('a byte order mark does not hide the first import', () => {
  expect(found('\ufeffimport "/a"', 'text/javascript')).toEqual(['script /a']);
  expect(found('\ufeff@import "/a";', 'text/css')).toEqual(['style /a']);
});

test('the pages of a menu in a script file are guesses too', () => {
  const menu = 'menu = [{ url: "pages.html" }, { url: "pages.html#a" }, { ending: ".html" }]';
  expect(found(menu, 'text/javascript')).toEqual(['guess page pages.html']);
});

test('a file name inside markup that a script builds is a guess', () => {
  const code = `o.html('<img src="'+up+'on.png" alt="">'); o.html("<img src=\\"off.png\\">")`;
  expect(found(code, 'text/javascript')).toEqual(['guess image on.png', 'guess image off.png']);
});

test('handlers and jump menus name pages', () => {
  const page = `<a href="javascript:open('../pop.html')">a</a><b onclick="location='go.htm'"></b>
    <select><option value="jump.html#top"><option value="1.5"></select><img lazy-src="/late.png">`;
  expect(found(page)).toEqual([
    'guess page ../pop.html',
    'guess page go.htm',
    'guess page jump.html',
    'tentative image /late.png',
  ]);
});

test('the tables of a Doxygen manual imply the files of its tree and its search', () => {
  const implied = (code) =>
    found(code, 'text/javascript').flatMap((each) => /^tentative \w+ (.*)/.exec(each)?.[1] ?? []);
  const tree =
    '/* Licence */\nvar NAVTREE =\n[ [ "A", "a.html", null ], [ "B", "b.html", "b_dup" ] ];\nvar NAVTREEINDEX =\n[\n"a.html",\n"b.html"\n];';
  expect(implied(tree)).toEqual(['b_dup.js', 'a.html', 'b.html', 'navtreeindex0.js', 'navtreeindex1.js']);
  const search = 'var indexSectionsWithContent =\n{\n  0: "aé"\n};\nvar indexSectionNames =\n{\n  0: "all"\n};';
  expect(implied(search)).toEqual(['all_0.js', 'all_0.html', 'all_1.js', 'all_1.html', 'nomatches.html']);
});
