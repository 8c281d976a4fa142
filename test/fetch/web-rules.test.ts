import { expect, onTestFinished, test, vi } from 'vitest';
import { failureText } from '../../app/wording.ts';
import { Robots } from '../../main/engine/download/robots.ts';
import { parseRobots } from '../../main/engine/download/robots-file.ts';
import { Jar } from '../../main/engine/fetch/cookie-jar.ts';
import { chooseProxy } from '../../main/engine/fetch/proxy.ts';
import { failureOfStatus } from '../../main/engine/fetch/status.ts';

test("a cookie's path is compared as it is sent, also once it has been stored", () => {
  const jar = new Jar([]);
  jar.accept('http://a.test/my%20docs/caf%C3%A9/page', [
    'a=1; Path=/my%20docs',
    'b=2',
    'c=3; Path=/my docs',
    'd=4; Path=/x',
  ]);
  for (const each of [jar, new Jar(jar.stored())]) {
    expect(each.header('http://a.test/my%20docs/caf%C3%A9/other', false)).toBe('b=2; a=1; c=3');
    expect(each.header('http://a.test/my%2520docs/', false)).toBe('');
  }
});

test.each([
  ['Example.com', 'http://docs.example.com/', 'http://notexample.com/'],
  ['.example.com, *.b.test', 'http://example.com./', 'http://b.tests/'],
  ['10.0.0.0/8', 'http://10.1.2.3/', 'http://11.0.0.1/'],
  ['fd00::/8,192.0.2.1', 'http://[fd12::1]/', 'http://192.0.2.10/'],
  ['a.test:443 [2001:db8::1]:81', 'https://a.test/', 'http://a.test/'],
  ['2001:db8::1', 'http://[2001:db8:0::1]/', 'http://1/'],
])(
  "no_proxy=%s covers %s and not %s, whether the proxy is a variable's or the system's",
  async (list, covered, other) => {
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const [name, value] of Object.entries({ no_proxy: list, https_proxy: 'proxy.test:1' }))
      vi.stubEnv(name, value);
    const choose = (url) => chooseProxy(new URL(url), { proxy: null, systemProxy: async () => 'system.test:1' });
    expect(await choose(covered)).toBeUndefined();
    expect(await choose(other)).toBeDefined();
  },
);

test('robots.txt matches a query however it is escaped', () => {
  const rules = ['/foo/bar?baz=https://foo.bar', '/b?u=a%2Fb', '/*Special%3A', '/c/d'];
  const { allows } = parseRobots(
    'http://a.test',
    Buffer.from(`User-agent: *\nDisallow: ${rules.join('\nDisallow: ')}`),
  );
  const paths = [
    '/foo/bar?baz=https%3A%2F%2Ffoo.bar',
    '/foo/bar?baz=https://foo.bar',
    '/b?u=a/b',
    '/?t=Special%3AX',
    '/c%2Fd',
  ];
  expect(paths.filter((path) => allows(`http://a.test${path}`))).toEqual(['/c%2Fd']);
});

test('robots.txt is fetched again after a day, within one run too', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const files = ['', 'User-agent: *\nDisallow: /'];
  const robots = new Robots(new Map(), async () => Buffer.from(files.shift()));
  const allowed = [];
  for (const hours of [0, 23, 2]) {
    vi.advanceTimersByTime(hours * 3600_000);
    allowed.push((await robots.of('http://a.test')).allows('http://a.test/'));
  }
  expect(allowed).toEqual([true, true, false]);
});

test('a maintenance page is not explained as a request to slow down', () => {
  expect(failureText(failureOfStatus(503, {})).says).toMatch(/maintenance/);
  expect(failureText(failureOfStatus(429, {})).says).toMatch(/slow down/);
});
