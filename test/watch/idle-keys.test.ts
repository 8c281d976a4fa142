import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { likeness, sameSubstance } from '../../main/engine/signs/substance.ts';
import { IdleKeyWatch } from '../../main/engine/watch/idle-keys.ts';

let issued = 0;
const counter = () => String(issued++);
const token = () => createHash('md5').update(counter()).digest('hex');
const clock = () => new Date(1_800_000_000_000 + 61_000 * issued++).toISOString();
const at = (path) => `http://example.com${path}`;
const body = (html) => Buffer.from(`<!doctype html><title>Forum</title>${html}`);

/** Shows the watch 400 pages. Returns each key's latest figures, and the page at which it was first suggested. */
function watch(pageAt) {
  const watcher = new IdleKeyWatch();
  const suggested = {};
  for (let n = 0; n < 400; n++) {
    const [path, html] = pageAt(n);
    for (const { key, files, bytes } of watcher.observe(at(path), at(path), body(html))) {
      suggested[key] = { first: suggested[key]?.first ?? n, files, bytes };
    }
  }
  return suggested;
}

const menu = (key, id) => [0, 1, 2].map((n) => `<a href="/topic?n=${n}&amp;${key}=${id()}">Topic ${n}</a>`).join('');
const noise = () => `<input type="hidden" name="csrf" value="${Buffer.from(token()).toString('base64')}">
  <script nonce="${token()}">var request = "${token()}"</script><!-- node ${counter()} -->
  <link rel="stylesheet" href="/s.css?v=${1_800_000_000 + issued}"><p>Made at ${clock()} in 0.0${counter()} s</p>`;

test.each([
  ['sid', counter, true],
  ['PHPSESSID', token, true],
  ['s', token, true],
  ['k', counter, false],
])('%s is suggested although every link has a fresh id', (key, id, echoed) => {
  issued = 0;
  const suggested = watch((n) => {
    const own = id();
    const echo = echoed ? `<p>Your visit: ${own}</p><input type=hidden name=${key} value=${own}>` : '';
    return [`/topic?n=${n % 3}&${key}=${own}`, `<h1>Topic ${n % 3}</h1>${menu(key, id)}${noise()}${echo}`];
  });
  expect(Object.keys(suggested)).toEqual([key]);
  expect(suggested[key].first).toBeLessThan(50);
  expect(suggested[key].files).toBeGreaterThan(380);
  expect(suggested[key].bytes).toBeGreaterThan(380 * 400);
});

test('a wide site, and two keys that change together', () => {
  const suggested = watch((n) => [`/t?n=${n % 300}&sid=${token()}&ts=${1_800_000_000 + n}`, `Topic ${n % 300}`]);
  expect(Object.keys(suggested).sort()).toEqual(['sid', 'ts']);
  expect(suggested.sid.first).toBeLessThan(350);
});

test('a key that only says where a visitor came from', () => {
  expect(Object.keys(watch((n) => [`/about?from=menu${n}`, 'About us']))).toEqual(['from']);
});

const withToken = (make) => () => make(token());
test.each([
  ['an echo in the text', (n) => [`/item?no=${n}`, `Item ${n}`]],
  ['a story id called sid', (n) => [`/story?sid=${n}`, `Story about subject${n}`]],
  ['a picture', (n) => [`/photo?n=${n}`, `<img src="/photos/${n}.jpg">`]],
  ['a picture named by a token', withToken((id) => [`/photo?n=${id}`, `<img src="/photos/${id}.jpg">`])],
  ['a picture chosen by the same key', withToken((id) => [`/photo?n=${id}`, `<img src="/image?n=${id}">`])],
  ['a link', (n) => [`/release?n=${n}`, `<a href="/get?n=${n}">Download</a>`]],
  ['a link with a token', withToken((id) => [`/doc?n=${id}`, `Document ${id} <a href="/get?n=${id}">Download</a>`])],
  ['a value in a script', withToken((id) => [`/watch?v=${id}`, `<script>play("${id}")</script>`])],
  ['the next link', (n) => [`/list?page=${n}`, `<a href="?page=${n + 1}">Next</a>`]],
  ['nothing but a script', (n) => [`/app?id=${n}`, '<script src="/app.js"></script>']],
  ['a few languages', (n) => [`/home?lang=l${n}`, n === 90 ? 'Willkommen' : 'Welcome']],
  ['some values', (n) => [`/shirt?variant=${n}`, n % 30 === 29 ? 'Sold out' : 'In stock']],
  ['a route', (n) => [`/docs/?sitefold-route=/guide${n}`, 'Loading']],
])('a key that changes %s is never suggested', (_what, pageAt) => {
  expect(watch(pageAt)).toEqual({});
});

test('a suggestion is withdrawn when a later page differs', () => {
  expect(watch((n) => [`/shirt?variant=${n}`, n === 200 ? 'Sold out' : 'In stock']).variant.files).toBe(0);
});

test('substance overlooks echoes of the address, tokens and times, and nothing else', () => {
  const same = (a, b, make) => sameSubstance(...[a, b].map((path) => ({ address: at(path), body: body(make(path)) })));
  expect(same('/a?sid=x1', '/a?sid=y2', (path) => `<form action="${path}">${menu('sid', token)}${noise()}`)).toBe(true);
  expect(same('/news/', '/news/more/', (path) => `<p>At ${path}</p><a href="more/">More</a>`)).toBe(true);
  expect(same('/news/', '/news/more/', (path) => `<img src="${path}photo.jpg">`)).toBe(false);
  expect(same('/a?id=1', '/a?id=2', (path) => `Item ${path.at(-1)}`)).toBe(false);
  expect(same('/a?id=1', '/a?id=2', (path) => `<a href="/get?id=${path.at(-1)}">Get</a>`)).toBe(false);
});

test('likeness joins pages that turned into one notice', () => {
  const likenesses = (make) =>
    new Set(['/', '/one.html', '/é/two?a=1&b=2'].map((path) => likeness(new URL(at(path)).href, body(make(path)))));
  const notice = (path) =>
    `<a href="/one.html">One</a><p>${path.replace('&', '&amp;')} is away. Ray ${token()}</p>${noise()}`;
  expect(likenesses(notice).size).toBe(1);
  expect(likenesses((path) => `<img src="/photo${path.length}.jpg">`).size).toBe(3);
  expect(likenesses((path) => `Chapter ${path.length}`).size).toBe(3);
});
