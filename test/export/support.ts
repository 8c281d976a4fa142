import { spawnSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { copy } from '../support/copy.ts';
import { file, links, page, png, redirect, serve } from '../support/site.ts';

/** Windows has no `unzip`, the independent reader that these tests use. */
export const hasUnzip = spawnSync('unzip', ['-v']).status === 0;

/** Too large to be read whole. */
export const LARGE = Buffer.alloc(9 * 2 ** 20, 'large text\n');

/** A small copy with redirects, folded addresses, several scripts and charsets, and secrets that must stay behind. */
export async function copiedSite() {
  const packed = page('Harbour', '<p>Boats leave the harbour at dawn.</p>');
  const hrefs = [
    '/café.html',
    '/tokyo',
    '/old',
    '/guide/',
    '/guide/index.html',
    '/item?sid=1',
    '/item?sid=2',
    '/large.txt',
  ];
  const guide = page('Guide', `<p>A guide to the harbour and its café.</p>${links('/')}`);
  const site = await serve({
    '/': ({ headers }) => {
      const home = page(
        'Travel &amp; &lt;b&gt;notes',
        `<img src="/logo.png">${links(...hrefs)}`,
        '<link rel="stylesheet" href="/s.css">',
      );
      const echoes = {
        'set-cookie': 'visit=SECRET-COOKIE',
        'x-team': headers['x-team'] ?? '',
        link: '<//me:SECRET-PASSWORD@example.com/>; rel=author',
      };
      return { ...home, headers: { ...home.headers, ...echoes } };
    },
    '/caf%C3%A9.html': file(
      'text/html; charset=iso-8859-1',
      Buffer.from('<title>Café</title><p>Crème brûlée in der Straße', 'latin1'),
    ),
    '/tokyo': page('旅行', '<p>東京都の図書館で本を読む。서울에서 &lt;img src=x&gt;</p>'),
    '/old': redirect('/harbour.html'),
    '/harbour.html': { headers: { ...packed.headers, 'content-encoding': 'gzip' }, body: gzipSync(packed.body) },
    '/guide/': guide,
    '/guide/index.html': guide,
    '/item': page('Item', '<p>A lantern</p>'),
    '/s.css': file('text/css', 'h1 { background: url(/logo.png) }'),
    '/logo.png': png(),
    '/large.txt': file('text/plain', LARGE),
  });
  const secrets = { headers: [['X-Team', 'SECRET-HEADER']], credentials: {}, cookies: [] };
  return { site, made: await copy(site, { stripQuery: ['sid'] }, { secrets }) };
}
