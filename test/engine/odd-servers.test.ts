import { createServer as createSecureServer } from 'node:https';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { certificate, listen } from '../fetch/support.ts';
import { copy } from '../support/copy.ts';
import { file, links, page, png, redirect, serve, status } from '../support/site.ts';

test('a bare address whose certificate is bad is not copied in the clear', async () => {
  const secure = createSecureServer(certificate('self-signed'));
  let plainRequests = 0;
  const both = createServer((socket) =>
    socket.once('readable', () => {
      const first = socket.read(1);
      if (first?.[0] === 22) {
        socket.unshift(first);
        secure.emit('connection', socket);
      } else if (first) socket.end(`HTTP/1.0 200 OK\r\n\r\n<html>${++plainRequests}`);
    }),
  );
  const { outcome } = await copy(`127.0.0.1:${(await listen(both)).port}`, { retries: 0 });
  expect([outcome.failure?.reason, plainRequests]).toEqual(['certificate', 0]);
});

test('what a size filter left out is asked for again only when the filters change', async () => {
  const site = await serve({ '/': page('Start', links('big.txt')), '/big.txt': file('text/plain', 'x'.repeat(9000)) });
  const made = await copy(site, { filters: ['-*.txt*[>5]'] });
  await made.run({ kind: 'copy' }, { scope: 'site', depth: 5 });
  expect(site.requests('/big.txt')).toHaveLength(1);
  await made.run({ kind: 'copy' }, { filters: [] });
  expect(made.text(site.url('/big.txt'))).toHaveLength(9000);
});

test('a Refresh header is a redirect, and an unasked range that is the whole file is that file', async () => {
  const range = (of) => ({ ...file('text/plain', 'abc', { 'content-range': `bytes 0-2/${of}` }), status: 206 });
  const site = await serve({
    '/': page('Start', links('old', 'live', 'whole.txt', 'part.txt')),
    '/old': file('text/html', '<p>Moved', { refresh: "0; URL='/new'" }),
    '/live': file('text/html', '<p>Scores', { refresh: '0; url=/live' }),
    '/new': page('New'),
    '/whole.txt': range(3),
    '/part.txt': range(9),
  });
  const made = await copy(site, { retries: 0 });
  expect(made.text(site.url('/old'))).toContain('New');
  expect(made.text(site.url('/live'))).toContain('Scores');
  expect(made.text(site.url('/whole.txt'))).toBe('abc');
  expect(made.row(site.url('/part.txt')).reason).toBe('cut-short');
});

test.each([
  ['/', ['saved', 'saved']],
  ['/en', ['saved', 'skipped']],
  ['/short', ['skipped', 'skipped']],
])('a start at %s that redirects deeper keeps the folder that was typed', async (start, states) => {
  const site = await serve({
    [start]: redirect('/en/home/'),
    '/en/home/': page('Home', links('/en/about/', '/de/')),
    '/en/about/': page('About'),
    '/de/': page('Start'),
  });
  const made = await copy(site.url(start));
  expect(['/en/about/', '/de/'].map((path) => made.row(site.url(path)).state)).toEqual(states);
});

test('a start page that only forwards to another host leads there', async () => {
  const home = await serve({ '/docs/': page('Docs', links('a', '/shop')), '/docs/a': page('A') });
  const made = await copy(
    await serve({ '/': page('Moved', '', `<meta http-equiv="refresh" content="0;url=${home.url('/docs/')}">`) }),
  );
  expect(['/docs/a', '/shop'].map((path) => made.row(home.url(path)).state)).toEqual(['saved', 'skipped']);
});

test('redirects to a gate, a notice or a placeholder neither replace files nor let them be pruned', async () => {
  const site = await serve({
    '/': page('Start', `${links('a', 'b', 'c', 'd')}<img src="i.png">`),
    ...Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [`/${name}`, page(name)])),
    '/i.png': png('photo'),
  });
  const made = await copy(site);
  site.add({
    '/a': redirect('/gate'),
    '/gate': page('Welcome', '<form><input type="password"></form>'),
    '/b': redirect('/maintenance.html'),
    '/maintenance.html': page('Back soon'),
    '/c': redirect('/idp?SAMLRequest=x'),
    '/d': status(301, { location: '/' }),
    '/i.png': redirect('/no-hotlinking.png'),
    '/no-hotlinking.png': png('placeholder'),
  });
  await made.run({ kind: 'update' });
  expect(['/a', '/b', '/c', '/d'].map((path) => made.row(site.url(path)).gone)).toEqual([0, 0, 0, 1]);
  expect(made.text(site.url('/i.png'))).toContain('photo');
});
