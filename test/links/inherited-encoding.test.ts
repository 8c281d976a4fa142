import { expect, test } from 'vitest';
import { copy } from '../support/copy.ts';
import { file, page, png, serve } from '../support/site.ts';

const SCRIPT = 'say("Щука")';
const CAT = '\xea\xee\xf2';

test('a stylesheet takes the encoding of its page, and a script keeps its own against it', async () => {
  const site = await serve({
    '/': file(
      'text/html',
      '<meta charset=cp1251><p>Hi<link rel=stylesheet href=s.css><script src=a.js></script><a href=b>',
    ),
    '/s.css': file('text/css', Buffer.from(`p { background: url(/${CAT}.png) }`, 'latin1')),
    [encodeURI('/кот.png')]: png(),
    '/a.js': file('text/javascript; charset=utf-8', SCRIPT),
    '/b': page('Modern', '<script src=b.js></script>'),
    '/b.js': file('text/javascript; charset=utf-8', SCRIPT),
  });
  const made = await copy(site);
  expect(made.text(site.url('/s.css'))).toBe(`@charset "windows-1251";p { background: url(${encodeURI('кот.png')}) }`);
  expect(made.text(site.url('/a.js'))).toBe(`\ufeff${SCRIPT}`);
  expect(made.text(site.url('/b.js'))).toBe(SCRIPT);
});
