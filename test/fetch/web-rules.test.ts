import { expect, test } from 'vitest';
import { Jar } from '../../main/engine/fetch/cookie-jar.ts';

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
