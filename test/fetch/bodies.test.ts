import { randomBytes } from 'node:crypto';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync, zstdCompressSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { file, page, serve } from '../support/site.ts';
import { clientFor, get, listen } from './support.ts';

const SMALL = Buffer.from('words '.repeat(500));
const LARGE = randomBytes(900_000);
const coded = (coding, body, type = 'text/plain') => file(type, body, { 'content-encoding': coding });

async function fetchOne(route, path = '/', settings = {}) {
  const site = await serve({ '*': route });
  return get(clientFor(site.url(), { settings }), site.url(path));
}

async function fetchRaw(answer) {
  const { port } = await listen(createServer((socket) => socket.once('data', () => answer(socket))));
  const url = `http://127.0.0.1:${port}/`;
  return get(clientFor(url), url);
}

describe.each([
  ['gzip', gzipSync],
  ['zstd', zstdCompressSync],
  ['br', (bytes) => brotliCompressSync(bytes, { params: { 1: 1 } })],
  ['deflate', deflateSync],
  ['Deflate', deflateRawSync],
  ['deflate, gzip', (bytes) => gzipSync(deflateSync(bytes))],
])('content coding %s', (coding, pack) => {
  test.each([[SMALL], [LARGE], [Buffer.alloc(5_000_000)]])('is undone, body %#', async (body) => {
    expect((await fetchOne(coded(coding, pack(body)))).body.equals(body)).toBe(true);
  });

  test.each([[SMALL], [LARGE]])('fails when it stops early, body %#', async (body) => {
    expect((await fetchOne(coded(coding, pack(body).subarray(0, -9)))).failure.reason).toBe('cut-short');
  });
});

test('the packed body is kept as it travelled', async () => {
  const { reply } = await fetchOne(coded('gzip', gzipSync(SMALL)));
  expect(reply.packed()).toEqual({ coding: 'gzip', bytes: gzipSync(SMALL) });
});

test.each([[SMALL], [LARGE]])('padding after gzip is ignored, body %#', async (body) => {
  const padded = Buffer.concat([gzipSync(body), Buffer.alloc(300_000)]);
  expect((await fetchOne(coded('gzip', padded))).body.equals(body)).toBe(true);
});

test('damaged or unreadable codings fail, and meaningless ones are ignored', async () => {
  const damaged = gzipSync(LARGE).fill(0, 5000, 5100);
  for (const reply of [
    coded('gzip', damaged),
    coded('gzip', 'plain text'),
    coded('zstd', 'plain text'),
    coded('compress', 'x'),
  ]) {
    expect((await fetchOne(reply)).failure.reason).toBe('corrupt-body');
  }
  expect((await fetchOne(coded('UTF-8', 'plain'))).text).toBe('plain');
  expect((await fetchOne(coded('gzip', ''))).text).toBe('');
});

test('a .tar.gz stays gzip, packed once or twice, but a page at its address is unpacked', async () => {
  const archive = gzipSync(LARGE);
  const once = await fetchOne(coded('gzip', archive, 'application/x-tar'), '/a.tar.gz?v=1');
  expect([once.body.equals(archive), once.reply.encoded]).toEqual([true, false]);
  const twice = await fetchOne(coded('gzip', gzipSync(archive), 'application/gzip'), '/download');
  expect(twice.body.equals(archive)).toBe(true);
  expect((await fetchOne(coded('gzip', gzipSync('<p>Sign in'), 'text/html'), '/a.tgz')).text).toBe('<p>Sign in');
});

test('a compression bomb is unpacked only as far as it is read', async () => {
  const bomb = Buffer.concat(Array(100).fill(gzipSync(Buffer.alloc(10_000_000))));
  const site = await serve({ '/': coded('gzip', bomb) });
  const before = process.memoryUsage().arrayBuffers;
  const reply = await clientFor(site.url()).request(site.url());
  await reply.read();
  await sleep(200);
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(20_000_000);
  reply.cancel();
  await expect(reply.read()).rejects.toMatchObject({ failure: { reason: 'stopped' } });
});

test.each([
  ['Content-Length: 99\r\n\r\nhalf', 'end'],
  ['Connection: close\r\nContent-Length: 99\r\n\r\nhalf', 'end'],
  ['Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n', 'end'],
  ['Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n', 'end'],
  ['Connection: close\r\n\r\nhalf', 'resetAndDestroy'],
])('a cut body is never whole: %j, %s', async (rest, ending) => {
  const { failure } = await fetchRaw((socket) => {
    socket.write(`HTTP/1.1 200 OK\r\n${rest}`);
    setTimeout(() => socket[ending](), 30);
  });
  expect(failure.reason).toBe('cut-short');
});

test('old and unusual servers are understood', async () => {
  const old = await fetchRaw((socket) => socket.end(Buffer.concat([Buffer.from('HTTP/1.0 200 OK\r\n\r\n'), LARGE])));
  expect(old.body.equals(LARGE)).toBe(true);
  const hinted = `HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 302 Found\r\nLocation: /é\r\nX: ${'x'.repeat(60_000)}\r\n\r\n`;
  expect((await fetchRaw((socket) => socket.end(hinted))).reply.headers.location).toBe('/é');
  expect((await fetchRaw((socket) => socket.end('SSH-2.0-Server\r\n'))).failure.reason).toBe('bad-response');
});

test.each([
  ['bare line feeds', 'HTTP/1.1 200 OK\nContent-Length: 2\n\nhi'],
  ['a space in a name', 'HTTP/1.1 200 OK\r\nBad Name: v\r\nContent-Length: 2\r\n\r\nhi'],
  ['a line with no name', 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\nstray\r\n more\r\n: v\r\n\r\nhi'],
  ['a bad name after an unasked 100', 'HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nA b: c\r\n\r\nhi'],
  ['a folded line', 'HTTP/1.1 200 OK\r\nX: a\r\n b\r\nContent-Length: 2\r\n\r\nhi'],
  ['a line end before it', '\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi'],
  ['a control byte', 'HTTP/1.1 200 OK\r\nX: a\x01\r\n\r\nhi'],
  [
    'a length beside chunks',
    'HTTP/1.1 200 OK\r\nContent-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n',
  ],
  ['an unasked 100', 'HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi'],
])('an answer with %s is read, as browsers read it', async (_, answer) => {
  expect(await fetchRaw((socket) => socket.end(answer))).toMatchObject({ text: 'hi' });
});

test('sloppy headers are read however they are split', async () => {
  const { text } = await fetchRaw(async (socket) => {
    socket.setNoDelay(true);
    for (const byte of 'HTTP/1.1 100 Go\n\nHTTP/1.1 200 OK\nA b: c\r\n\r\nhi') await sleep(1, socket.write(byte));
    socket.end();
  });
  expect(text).toBe('hi');
});

test('a sloppy server gives large bodies whole, and cut ones as cut', async () => {
  const head = `HTTP/1.1 200 OK\nX Y: z\nContent-Length: ${LARGE.length}\n\n`;
  const sending = (body) => fetchRaw((socket) => socket.end(Buffer.concat([Buffer.from(head), body])));
  expect((await sending(LARGE)).body.equals(LARGE)).toBe(true);
  expect((await sending(LARGE.subarray(1))).failure.reason).toBe('cut-short');
  const reset = await fetchRaw((socket) => {
    socket.write('HTTP/1.1 200 OK\nX Y: z\n\nhalf');
    setTimeout(() => socket.resetAndDestroy(), 30);
  });
  expect(reset.failure.reason).toBe('cut-short');
});

test('silence before or within a body is a timeout, but a slow reader is not', async () => {
  const settings = { timeout: 0.2 };
  expect((await fetchOne(() => {}, '/', settings)).failure.reason).toBe('timeout');
  const stall = (_, response) => void response.writeHead(200).write('start');
  expect((await fetchOne(stall, '/', settings)).failure.reason).toBe('timeout');

  const site = await serve({ '/': file('text/plain', LARGE) });
  const reply = await clientFor(site.url(), { settings }).request(site.url());
  await sleep(450);
  let size = 0;
  for (let chunk = await reply.read(); chunk; chunk = await reply.read()) size += chunk.length;
  expect(size).toBe(LARGE.length);
});

test('a signal stops a request at any stage', async () => {
  const site = await serve({ '/silent': () => {}, '/open': (_, response) => void response.write('start') });
  const client = clientFor(site.url());
  const stop = new AbortController();
  const ask = (path) => get(client, site.url(path), { signal: stop.signal });
  const results = [ask('/silent'), ask('/open')];
  await vi.waitUntil(() => client.receivedBytes > 0);
  stop.abort();
  for (const result of [...results, ask('/open')]) expect((await result).failure.reason).toBe('stopped');
});

test('the rate limit holds across downloads', async () => {
  const site = await serve({ '/': file('text/plain', LARGE.subarray(0, 100_000)) });
  const started = performance.now();
  const client = clientFor(site.url(), { settings: { maxRate: 1_000_000 } });
  const results = await Promise.all([1, 2, 3, 4].map(() => get(client, site.url())));
  expect(results.map(({ body }) => body.length)).toEqual(Array(4).fill(100_000));
  expect(performance.now() - started).toBeGreaterThan(390);
  expect(client.receivedBytes).toBe(400_000);
});

test('a challenge that is sent as a success is a failure', async () => {
  const challenge = { ...page('wait'), status: 202, headers: { 'x-amzn-waf-action': 'challenge' } };
  expect((await fetchOne(challenge)).failure).toEqual({ reason: 'bot-challenge', status: 202, detail: 'AWS WAF' });
});
