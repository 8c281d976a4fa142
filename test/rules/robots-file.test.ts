import { expect, test } from 'vitest';
import { parseRobots, ROBOTS_LIMIT_BYTES } from '../../main/engine/download/robots-file.ts';

const parse = (text) => parseRobots('https://a.test', Buffer.from(text));
const forbidden = (text, paths) => paths.filter((path) => !parse(text).allows(`https://a.test${path}`));

test('the groups that name Sitefold replace the general one, and add up', () => {
  const text = `User-agent: *\nDisallow: /\n\nUser-agent: SiteFold/2\nSitemap: /map.xml\nUser-agent: other\nDisallow: /a
    User-agent: sitefolder\nDisallow: /b\nUser-agent: sitefold\nDisallow: /c # why\nCrawl-delay: 0.5`;
  expect(forbidden(text, ['/', '/a', '/b', '/c'])).toEqual(['/a', '/c']);
  expect(parse(text)).toMatchObject({ crawlDelayMs: 500, sitemaps: ['https://a.test/map.xml'] });
  expect(forbidden('User-agent: sitefold\nDisallow:\nUser-agent: *\nDisallow: /', ['/'])).toEqual([]);
});

test('the longest rule decides, and Allow wins a tie', () => {
  const text =
    'User-agent: *\nAllow: /\nDisallow: /*\nAllow: /pub\nDisallow: /pub\nDisallow: /pub/*.zip$\nDisallow: /pub*?';
  const paths = ['/', '/x', '/robots.txt', '/pub/a', '/pub/a.zip', '/pub/a.zipped', '/pub/a?b', '/PUB'];
  expect(forbidden(text, paths)).toEqual(['/x', '/pub/a.zip', '/pub/a?b', '/PUB']);
});

test('spellings of a path are equal', () => {
  const text =
    'User-agent: *\nDisallow: /%7eann\nDisallow: /café\nDisallow: /star%2A\nDisallow: /us%24\nDisallow: /a%2Fb';
  const paths = ['/~ann', '/caf%c3%a9', '/star*', '/us$'];
  expect(forbidden(text, [...paths, '/stars', '/a/b'])).toEqual(paths);
});

test('a file reads the same however it was saved', () => {
  const text = '\ufeffuseragent *\r\n\r\n  Dissallow : /a  \rALLOW:/a/b';
  for (const bytes of [Buffer.from(text), Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()]) {
    expect(forbidden(bytes, ['/a', '/a/b', '/c'])).toEqual(['/a']);
  }
});

test('a rule cut by the size limit is dropped', () => {
  const start = 'User-agent: *\nDisallow: /a\n#'.padEnd(ROBOTS_LIMIT_BYTES - '\nDisallow: /'.length, '-');
  expect(forbidden(`${start}\nDisallow: /private`, ['/a', '/b'])).toEqual(['/a']);
});
