import { describe, expect, test } from 'vitest';
import { settingsSchema } from '../../app/project.ts';
import { filterProblem, makeFilters } from '../../app/rules/filters.ts';
import { makeScope, scopeReady } from '../../app/rules/scope.ts';
import { sitemapMaySpeak } from '../../app/rules/sitemap-scope.ts';

const settingsOf = (change) => settingsSchema.parse({ startUrls: ['a.test'], ...change });

async function scopeOf(change, ...roots) {
  const settings = settingsOf(change);
  await scopeReady(settings);
  return makeScope(settings, roots);
}

describe('scope', () => {
  test.each([
    [
      'page',
      'https://a.test/docs/x?utm_id=1',
      ['http://www.a.test/docs/x'],
      ['https://a.test/docs/x?p=2', 'https://a.test/docs/'],
    ],
    [
      'section',
      'https://a.test/docs/x.html',
      ['http://www.a.test//docs/y/z', 'https://a.test/docs', 'https://a.test/%64ocs/'],
      ['https://a.test/docs2/', 'https://a.test/?/docs/', 'https://a.test:81/docs/'],
    ],
    ['site', 'https://a.test/docs/', ['http://www.a.test/'], ['https://blog.a.test/', 'https://a.test.evil.test/']],
    [
      'domain',
      'https://shop.acme.co.uk/',
      ['http://acme.co.uk/', 'https://x.y.acme.co.uk:81/'],
      ['https://other.co.uk/'],
    ],
    ['domain', 'https://ann.github.io/', ['https://www.ann.github.io/'], ['https://bob.github.io/']],
    ['domain', 'http://127.0.0.1:81/', ['http://127.0.0.1:81/x'], ['http://127.1.0.1:81/']],
  ])('%s from %s', async (scope, root, inside, outside) => {
    const { contains } = await scopeOf({ scope }, root);
    expect([...inside, ...outside].filter(contains)).toEqual(inside);
  });

  test('filters win over the scope, and requisites come from anywhere', async () => {
    const filters = ['-*.zip', '+b.test/wiki/*', '-ads.test', '-a.test/docs/old/*'];
    const { judge } = await scopeOf(
      { filters, depth: 2, allowedHosts: ['C.test'], hostAliases: ['m.a.test=a.test'] },
      'http://a.test/docs/',
    );
    expect(judge('http://a.test/docs/x.zip', 'page', 1)).toEqual({ reason: 'filter', rule: '-*.zip' });
    expect(judge('http://b.test/wiki/x.zip', 'page', 1)).toBeUndefined();
    expect(judge('http://b.test/wiki/', 'page', 3)).toEqual({ reason: 'depth' });
    expect(judge('http://b.test/', 'page', 1)).toEqual({ reason: 'out-of-scope' });
    expect(judge('http://b.test/x.png', 'image', 9)).toBeUndefined();
    expect(judge('http://ads.test/x.png', 'image', 1)?.reason).toBe('filter');
    expect(judge('https://www.c.test/any', 'page', 1)).toBeUndefined();
    expect(judge('http://m.a.test/docs/', 'page', 1)).toBeUndefined();
    expect(judge('http://m.a.test/docs/old/', 'page', 1)?.reason).toBe('filter');
  });
});

describe('filters', () => {
  const admits = (filters, url, known) => makeFilters(filters).verdict(url, known)?.admit;

  test('see the address with and without its scheme', () => {
    expect(admits(['-https://a.test/*'], 'https://www.a.test/x')).toBe(false);
    expect(admits(['-http://*'], 'https://a.test/x')).toBeUndefined();
    expect(admits(['-*?*sort=*'], 'https://a.test/x?a=1&sort=up')).toBe(false);
    expect(admits(['-*/*/*'], 'https://a.test/x')).toBeUndefined();
    expect(admits(['-*.a.test/*'], 'https://a.test/x')).toBeUndefined();
  });

  test('on type and size wait for the response', () => {
    const gif = 'http://a.test/x.gif';
    const small = ['-*.gif', '+*.gif*[<5]'];
    expect([undefined, 5119, 5120].map((bytes) => admits(small, gif, { bytes }))).toEqual([undefined, true, false]);
    expect([1, 2000, 9000].map((bytes) => admits(['-*[>1<5]'], gif, { bytes }))).toEqual([undefined, false, undefined]);
    const images = ['-mime:*/*', '+mime:image/*'];
    expect([undefined, 'image/gif', 'text/css'].map((type) => admits(images, gif, { type }))).toEqual([
      undefined,
      true,
      false,
    ]);
    expect([small, images, ['-*.gif']].map((filters) => makeFilters(filters).needsResponse)).toEqual([
      true,
      true,
      false,
    ]);
  });

  test.each(['*.zip', '-', '+mime:', '-/docs/*', '-*.zip -*.gz', '-*[x'])('refuse "%s"', (filter) =>
    expect(filterProblem(filter)).toBeTruthy(),
  );
});

test('a sitemap speaks for its own host only', () => {
  const speaks = (entry, change) => sitemapMaySpeak('https://a.test/maps/one.xml', entry, settingsOf(change));
  expect(speaks('http://www.a.test/elsewhere', { foldUrls: false })).toBe(true);
  for (const entry of ['https://a.test.b.test/', 'https://blog.a.test/', 'https://a.test:81/'])
    expect(speaks(entry)).toBe(false);
  for (const change of [{ strictSitemaps: false }, { allowedHosts: ['b.test'] }, { hostAliases: ['b.test=a.test'] }]) {
    expect(speaks('https://b.test/', change)).toBe(true);
  }
});

test.each([
  [['-a.test/blog/'], ['/', '/blogs', '/docs/blog/'], ['/blog', '/blog?page=2', '/blog/x/', '//%62log/']],
  [
    ['-/', '+/docs/', '-/docs/old'],
    ['/docs', '/docs/older'],
    ['/', '/tag/x', '/docs/old/x'],
  ],
  [['-/', '+https://www.a.test/café/*'], ['/caf%C3%A9/x'], ['/cafe/']],
])('sections %j keep %j and leave out %j, but never what a page needs', async (sections, kept, leftOut) => {
  const { judge } = await scopeOf({ sections }, 'https://a.test/');
  const passing = (use) => [...kept, ...leftOut].filter((path) => !judge(`https://a.test${path}`, use, 1));
  expect(passing('page')).toEqual(kept);
  expect(passing('style')).toEqual([...kept, ...leftOut]);
});
