import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { withGuide } from '../../main/service/reader/pages.ts';
import { serveCopy } from '../../main/service/reader/server.ts';
import { copy } from '../support/copy.ts';
import { rawRequest } from '../support/raw-request.ts';
import { file, links, page, png, redirect, serve, tempDir } from '../support/site.ts';

const FRAME = { 'sec-fetch-dest': 'iframe' };

async function served(options = {}) {
  const site = await serve({
    '/': page(
      'Home',
      links('/guide', '/a.png', '/old.txt', '/data.json', '/data.json?page=2', '/moved', '/caf%C3%A9.html'),
    ),
    '/guide': page('Guide'),
    '/moved': redirect('/guide'),
    '/caf%C3%A9.html': page('Café'),
    '/a.png': png(),
    '/old.txt': file('text/plain; charset=iso-8859-1', Buffer.from('caf\xe9 au lait', 'latin1')),
    '/data.json': file('application/json', '{"page":1}'),
    '/data.json?page=2': file('application/json', '{"page":2}'),
  });
  const { dir } = await copy(site);
  const server = await serveCopy(dir, options);
  onTestFinished(() => server.close());
  const ask = (path, headers, method) => rawRequest(server.url, path, headers, method);
  async function follow(path, headers) {
    const reply = await ask(path, headers);
    return reply.status === 307 ? follow(reply.headers.location, headers) : reply;
  }
  return { site, dir, server, ask, follow, at: `/${site.folder}` };
}

test('files come with their type, charset and ranges', async () => {
  const { ask, follow, at } = await served();
  expect((await ask('/')).headers['content-type']).toBe('text/html; charset=utf-8');
  expect((await ask(`${at}/old.txt`)).headers['content-type']).toBe('text/plain; charset=iso-8859-1');
  expect((await ask(`${at}/caf%C3%A9.html`)).text).toContain('<h1>Café');
  expect((await follow(`${at}/guide`)).text).toContain('<h1>Guide');
  expect((await ask(`${at}/guide/`, FRAME)).text).not.toContain('<script');

  const part = await ask(`${at}/a.png`, { range: 'bytes=1-3' });
  expect([part.status, part.text, part.headers['content-type']]).toEqual([206, 'PNG', 'image/png']);
  const beyond = await ask(`${at}/a.png`, { range: 'bytes=9999-' });
  expect([beyond.status, beyond.headers['content-range']]).toEqual([416, `bytes */${png().body.length}`]);
  expect(beyond.headers['content-security-policy']).toBe(part.headers['content-security-policy']);
  expect((await ask(`${at}/a.png`, {}, 'HEAD')).headers['content-length']).toBe(String(png().body.length));
  expect((await ask(`${at}/a.png`, {}, 'PUT')).status).toBe(405);
});

test('nothing private and nothing outside the copy is served, in any spelling', async () => {
  const { dir, ask, follow, at } = await served();
  const outside = tempDir();
  writeFileSync(join(outside, 'secret.txt'), 'secret');
  symlinkSync(outside, join(dir, 'out'));
  symlinkSync(join(dir, '.sitefold'), join(dir, 'in'));
  rmSync(join(dir, at, 'old.txt'));
  symlinkSync(join(outside, 'secret.txt'), join(dir, at, 'old.txt'));

  const folders = ['.sitefold', '%2Esitefold', '.SITEFOLD', '.sitefold.', '/.sitefold', 'in', 'x/..%2f.sitefold'];
  const sibling = encodeURIComponent(`../${outside.split('/').at(-1)}`);
  for (const path of [
    ...folders.map((folder) => `/${folder}/project.json`),
    ...['/.sitefold/', '/.sitefold%5cproject.json', '/.sitefold%2fstore.db', '/index.html%00', '/%ff'],
    ...['/out/secret.txt', `/${sibling}/secret.txt`, `/${outside}/secret.txt`, `${at}/old.txt`, '/old.txt'],
  ]) {
    expect((await follow(path)).status, path).toBe(404);
  }
  expect((await ask('/', { host: 'other.test' })).status).toBe(403);
  expect((await ask(`${at}/data.json`, { 'service-worker': 'script' })).status).toBe(403);
});

test('original addresses are answered from the copy', async () => {
  const { site, server, follow, at } = await served({ reader: true });
  const from = { referer: server.urlOf(`${site.folder}/guide/index.html`) };
  for (const [path, holds] of [
    ['/data.json', '"page":1'],
    ['/data.json?page=2&utm_source=x', '"page":2'],
    [`${at}/data.json?page=2`, '"page":2'],
    [`${at}/guide/data.json`, '"page":1'],
    [`/@/http/${site.host}/moved`, '<h1>Guide'],
    ['/', '<h1>Home'],
    ['/data.json?page=3', 'not in the copy'],
  ]) {
    expect((await follow(path, from)).text, path).toContain(holds);
  }
});

test('each reader answers only to a name of its own', async () => {
  const { dir, server, ask } = await served({ reader: true });
  const other = await serveCopy(dir, { reader: true });
  onTestFinished(() => other.close());
  const { port } = new URL(server.url);
  for (const name of ['127.0.0.1', 'localhost', new URL(other.url).hostname]) {
    expect((await ask('/', { host: `${name}:${port}` })).status).toBe(403);
  }
  await expect(serveCopy(dir, { port: Number(port) })).rejects.toThrow('another program is using it');
  await expect(serveCopy(tempDir())).rejects.toThrow('not a Sitefold project');
});

test.for([
  ['\ufeff<!-- a --> <!DOCTYPE html>', 'utf8'],
  ['<?xml version="1.0"?>\n<!doctype html>', 'latin1'],
  ['\ufeff<!doctype html>', 'utf16le'],
  ['', 'utf8'],
])('the guide goes after %j, and the other bytes stay', ([prologue, encoding]) => {
  const guided = withGuide(Buffer.from(`${prologue}<p>é`, encoding), 'text/html', { kind: 'page' });
  expect(guided.toString(encoding).split(/<script .*<\/script>/)).toEqual([prologue, '<p>é']);
});
