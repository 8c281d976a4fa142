// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are scripts
import { runInNewContext } from 'node:vm';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isQuery, namesMutation, postedAddress, postedQuery } from '../../main/engine/download/posted-queries.ts';
import { mayFollow } from '../../main/engine/render/pressing.ts';
import { indexOf } from '../../main/engine/replay/address-index.ts';
import { hashOf, keyOf } from '../../main/engine/replay/format.ts';
import { treatPage } from '../../main/engine/replay/rewrite-page.ts';
import { rewriteScript } from '../../main/engine/replay/rewrite-script.ts';
import { dueForRecording } from '../../main/engine/replay/samples.ts';

/** Runs code where the real location says "file", and replay's says "site". */
function run(code, rewrite = true) {
  const [location, standIn] = [{ href: 'file' }, { href: 'site' }];
  const window = { location, URL: class {} };
  const __sitefold = {
    seen: (value) => (value === location ? standIn : value),
    view: (owner) => (owner === window ? { ...window, location: standIn } : owner),
    slot: (_, assign) => Object.defineProperty({}, 'value', { set: assign }),
  };
  return runInNewContext(rewrite ? rewriteScript(code, 'http://site.test/a.js') : code, {
    location,
    window,
    __sitefold,
  });
}

test.each([
  'location.href',
  'window.location.href',
  'window["location"].href',
  'window?.location?.href',
  '({ window })?.window.location.href',
  '(0, window).location.href',
  '({ location }).location.href',
  'const { location: place } = window; place.href',
  '{ const { location } = window; location.href }',
  '(function(){return(window).location.href})()',
  '`${location.href}`',
])('%s gives the original address', (code) => {
  expect([run(code, false), run(code)]).toEqual(['file', 'site']);
});

test.each([
  'const shop = { location: "Oslo" }; shop.location += "!"; shop.location',
  'const bare = Object.create(null); bare.location = 1; delete bare.location; "location" in bare',
  '(function (location) { location = location + 1; location++; return location })(1)',
  'class A { location = 2; href() { return this.location } }; new A().href()',
  'let none; none?.a.location.href',
  'const a = { location: { Kind: class { n = 3 } } }; new a.location.Kind().n',
  'typeof new window.URL()',
  'let a = 1\nlocation.x ?? a',
  '"location.href" + /location/.source // location',
  '{ let location; for (location of [4]); [location] = [location + 1]; location }',
])('%s does what it did', (code) => {
  expect(run(code)).toEqual(run(code, false));
});

test('any text is left as it is or rewritten, never refused', async () => {
  const parts = fc.constantFrom(
    'location',
    '.href',
    '?.',
    '(',
    ')',
    '=',
    'new ',
    'import',
    '"',
    '`${',
    '}',
    '{',
    'a',
    ';',
  );
  const property = fc.property(
    fc.array(parts),
    (list) => rewriteScript(list.join(''), 'http://a.test/').length >= list.join('').length,
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a page keeps its charset first, its bytes in any encoding, and its address as text', () => {
  const page = Buffer.from(
    '<!doctype html><head><meta charset="windows-1251"><title>\xcf</title><script>\xcf=location</script>',
    'latin1',
  );
  const place = { path: 'a.test/index.html', folder: '_sitefold/k', url: 'http://a.test/#"><b>é' };
  expect(treatPage(page, 'replay', place).toString('latin1')).toMatch(
    /^<!doctype html><head><meta charset="windows-1251"><title>\xcf<\/title><meta http-equiv[^>]+><script src="..\/_sitefold\/k\/replay.js" data-url="http:\/\/a.test\/#&quot;&gt;&lt;b&gt;&#233;"><\/script><script>\xcf= __sitefold.seen\(location\)<\/script>$/,
  );
});

test('an address has one key however it is spelled, and a cache buster is told from an id by the clock', () => {
  const now = 1_800_000_000_000;
  const key = (url, at = now) => keyOf(new URL(url), at);
  expect(key(`https://a.test/%7Ex/index.html?b=2&_=${now + 5}&a=1&r=0.123456789`)).toBe(
    key('http://a.test/~x?a=1&b=2'),
  );
  expect(key(`http://a.test/?before=${now}`, now + 86_400_000)).not.toBe(key('http://a.test/'));
});

test('of a large site’s index, every page loads a part that does not grow, and each address is in its shard', () => {
  const listed = Array.from({ length: 20_000 }, (_, n) => ({
    url: `http://a.test/?p=${n}`,
    path: `a.test/${n}`,
    at: 0,
    isUrgent: n % 2 === 0,
  }));
  const { common, shards } = indexOf(listed);
  expect(common.entries.length).toBe(1000);
  expect(Math.max(...shards.map((shard) => shard.length))).toBeLessThan(300);
  expect(shards[hashOf('a.test?p=777') % common.shards]).toContainEqual([
    'a.test?p=777',
    'http://a.test/?p=777',
    'a.test/777',
  ]);
});

test.each([
  ['own-data', (n) => `/items/${n}`, 200],
  ['own-data', (n) => `/town-${n}/weather`, 200],
  ['plain', (n) => `/items/${n}`, 2],
])('of 200 pages that each turn out %s, the right number are opened (%#)', (recording, pathOf, count) => {
  const pages = Array.from({ length: 200 }, (_, n) => ({ url: `http://a.test${pathOf(n)}`, kind: 1, recording: null }));
  for (let due = dueForRecording(pages); due.length > 0; due = dueForRecording(pages)) {
    for (const page of due) page.recording = recording;
  }
  expect(pages.filter((page) => page.recording).length).toBe(count);
});

test.each([
  ['{ me { name } }', true],
  ['query Q($a: In = { b: "}" }) { mutation(text: "mutation { x }") } fragment F on T { a }', true],
  ['# mutation\nquery { a }', true],
  ['mutation { a }', false],
  ['query A { a } mutation B { b }', false],
  ['query A { a(t: """ \\""" """) }, mutation B { b }', false],
  ['query { a # }\r} mutation { b }', false],
  ['subscription { a }', false],
  ['fragment F on T { a }', false],
  ['red shoes', false],
])('%j only reads: %s', (document, reads) => {
  expect(isQuery(document)).toBe(reads);
});

test('only a body that is all queries gets an address, and gives it back', () => {
  const address = (body, endpoint = 'http://a.test/gql?k=1') => postedAddress(endpoint, JSON.stringify(body));
  const query = { query: '{ a }', variables: { é: 1 } };
  expect(postedQuery(address([query]))).toEqual({ url: 'http://a.test/gql?k=1', body: JSON.stringify([query]) });
  const others = [[query, { query: 'mutation { a }' }], { ...query, action: 'buy' }, { extensions: {} }, [], null, 7];
  expect(others.map((body) => address(body))).toEqual(others.map(() => undefined));
  expect(address(query, 'http://a.test/gql?query=x')).toBeUndefined();
  expect(postedQuery('http://a.test/?sitefold-post=AAAA')).toBeUndefined();
  expect(namesMutation('http://a.test/gql?query=mutation%7Ba%7D')).toBe(true);
});

test.each([
  ['button', '/api/news?page=2', true],
  ['button', '/chunk.12ab.js', true],
  ['button', '/vote?id=3', false],
  ['button', '/api/news?wipe=1', false],
  ['button', '/items/3/zap.json', false],
  ['button', 'http://other.test/track.js', false],
  ['more', '/fragments?offset=20', true],
  ['more', '/basket/all', false],
  ['reveals', '/api/reviews/3', true],
  ['search', '/index.json?v=3', true],
  ['search', '/api/find?q=lamp', false],
])('after pressing a %s, %s may be asked for: %s', (kind, path, may) => {
  const load = { url: new URL(path, 'http://a.test/').href, use: path.endsWith('.js') ? 'script' : 'asset' };
  expect(mayFollow(kind, load, [{ url: 'http://a.test/api/news', use: 'asset' }], false)).toBe(may);
});
