import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { constants, createSecureServer } from 'node:http2';
import { createServer as createHttpsServer } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import { describe, expect, test, vi } from 'vitest';
import { settingsSchema } from '../../app/project.ts';
import { certificate, clientFor, get, listen, pretendNetwork } from './support.ts';

const echo = (request, response) => response.end(request.url);
const paths = (count) => Array.from({ length: count }, (_, index) => `/${index}`);

async function open(server, scheme, settings = {}) {
  const { port, sockets } = await listen(server);
  const origin = `${scheme}://127.0.0.1:${port}`;
  const client = clientFor(origin, { settings });
  const ask = (path, options?) => get(client, origin + path, options);
  const askAll = async (all) => (await Promise.all(all.map((path) => ask(path)))).map((got) => got.text ?? got.failure);
  return { client, origin, sockets, ask, askAll };
}

describe('HTTP/1.1', () => {
  test('requests share no more connections than the cap', async () => {
    const { askAll, sockets } = await open(createServer(echo), 'http', { connections: 3 });
    expect(await askAll(paths(40))).toEqual(paths(40));
    expect(sockets).toHaveLength(3);
  });

  test('warm connections are the ones used, and later ones resume the TLS session', async () => {
    const server = createHttpsServer(certificate(), (request, response) => {
      response.setHeader('connection', 'close').end(`${request.socket.isSessionReused()}`);
    });
    const { client, origin, sockets, ask, askAll } = await open(server, 'https');
    client.warm(origin, 2);
    expect(await askAll(paths(2))).toEqual(['false', 'false']);
    expect(sockets).toHaveLength(2);
    expect((await ask('/')).text).toBe('true');
    expect(client.multiplexes(origin)).toBe(false);
  });

  test('a kept connection that has died costs nothing, but a page that always resets fails', async () => {
    const used = new WeakSet();
    const server = createServer((request, response) => {
      if (used.has(request.socket) || request.url === '/reset') request.socket.resetAndDestroy();
      else echo(request, response);
      used.add(request.socket);
    });
    const { ask } = await open(server, 'http');
    for (const path of paths(4)) expect((await ask(path)).text).toBe(path);
    expect((await ask('/reset')).failure.reason).toBe('connection-lost');
  });

  test('cancelling keeps the connection after a small body, and drops it for an endless one', async () => {
    const server = createServer((request, response) => {
      if (request.url === '/endless') response.write(Buffer.alloc(200_000));
      else response.write('start', () => setTimeout(() => response.end('end'), 10));
    });
    const { client, origin, sockets, ask } = await open(server, 'http', { connections: 1 });
    (await client.request(`${origin}/small`)).cancel();
    (await client.request(`${origin}/endless`)).cancel();
    expect(sockets).toHaveLength(1);
    expect((await ask('/small')).text).toBe('startend');
    expect(sockets).toHaveLength(2);
  });

  test('a server that takes only two connections loses no request, and is not pestered', async () => {
    const server = createServer((request, response) => setTimeout(echo, 5, request, response));
    let turnedAway = 0;
    server.on('drop', () => turnedAway++).maxConnections = 2;
    const { client, origin, ask, askAll } = await open(server, 'http');
    await ask('/');
    for (let round = 0; round < 4; round++) {
      client.warm(origin, 16);
      expect(await askAll(paths(8))).toEqual(paths(8));
    }
    expect(turnedAway).toBeLessThan(20);
  });

  test.each(['close', 'keep-alive'])('a server that serves one connection at a time (%s) gets to all', async (mode) => {
    const line = [];
    const worker = createServer((request, response) => echo(request, response.setHeader('connection', mode)));
    const serveNext = () =>
      line[0] &&
      worker.emit(
        'connection',
        line[0].once('close', () => line.shift() && serveNext()),
      );
    const server = createTcpServer((socket) => line.push(socket) === 1 && serveNext());
    const { client, origin, ask, askAll } = await open(server, 'http', { timeout: 4 });
    client.warm(origin, 4);
    expect((await ask('/')).text).toBe('/');
    expect(await askAll(paths(2))).toEqual(paths(2));
  });

  test('a POST carries its body, and is not repeated when the server may have acted on it', async () => {
    let posts = 0;
    const server = createServer((request, response) => {
      posts++;
      if (request.url === '/reset') request.socket.resetAndDestroy();
      else request.pipe(response);
    });
    const { ask } = await open(server, 'http');
    expect((await ask('/', { method: 'POST', body: '{"é":1}' })).text).toBe('{"é":1}');
    expect((await ask('/reset', { method: 'POST', body: 'x' })).failure.reason).toBe('connection-lost');
    expect(posts).toBe(2);
  });

  test('a closed port is named', async () => {
    const server = createServer();
    const { askAll } = await open(server, 'http', { connections: 2 });
    server.close();
    expect(await askAll(paths(5))).toEqual(Array(5).fill({ reason: 'connection-refused' }));
  });
});

describe('HTTP/2', () => {
  const onStream = (handler) =>
    createSecureServer(certificate()).on('stream', (stream, headers) => {
      stream.on('error', () => {});
      handler(stream, headers[':path']);
    });
  const answer = (stream, body) => {
    stream.respond({ ':status': 200 });
    stream.end(body);
  };

  test('is chosen where offered, and everything shares one connection', async () => {
    const sessions = new Set();
    const large = randomBytes(6_000_000);
    const server = onStream((stream, path) => {
      sessions.add(stream.session);
      answer(stream, path === '/large' ? large : path);
    });
    const { client, origin, ask, askAll } = await open(server, 'https');
    client.warm(origin, 4);
    expect(await askAll(paths(150))).toEqual(paths(150));
    expect((await ask('/large')).body.equals(large)).toBe(true);
    expect([client.multiplexes(origin), sessions.size]).toEqual([true, 1]);
  });

  test('headers, empty bodies and trailers read as they do over HTTP/1.1', async () => {
    const server = onStream((stream, path) => {
      if (path === '/trailers') {
        stream.respond({ ':status': 200 }, { waitForTrailers: true });
        stream.on('wantTrailers', () => stream.sendTrailers({ sum: '1' })).end('body');
      } else {
        const location = Buffer.from('/é').toString('latin1');
        stream.respond({ ':status': 302, location, 'set-cookie': ['a=1', 'b=2'] }, { endStream: true });
      }
    });
    const { client, ask } = await open(server, 'https');
    const { reply, text } = await ask('/');
    expect([reply.status, reply.headers.location, text]).toEqual([302, '/é', '']);
    expect(client.secrets().cookies).toHaveLength(2);
    expect((await ask('/', { method: 'HEAD' })).text).toBe('');
    expect((await ask('/trailers')).text).toBe('body');
  });

  test.each([
    ['cancelled', (stream) => stream.close(constants.NGHTTP2_CANCEL)],
    ['reset without an error', (stream) => stream.destroy()],
    ['reset with an error', (stream) => stream.destroy(new Error('failed'))],
    ['left by its session', (stream) => stream.session.destroy()],
    ['left by its socket', (_, sockets) => sockets[0].destroy()],
  ])('a stream without a length that is %s is never whole', async (_, cut) => {
    const server = onStream((stream) => {
      // Waiting for trailers keeps Node's server from ending the stream properly first.
      stream.respond({ ':status': 200 }, { waitForTrailers: true });
      stream.on('wantTrailers', () => {}).write('half', () => setTimeout(cut, 20, stream, sockets));
    });
    const { ask, sockets } = await open(server, 'https');
    expect((await ask('/')).failure).toEqual({ reason: 'cut-short' });
  });

  test('GOAWAY loses nothing', async () => {
    const counts = new Map();
    const server = onStream((stream, path) => {
      const count = (counts.get(stream.session) ?? 0) + 1;
      counts.set(stream.session, count);
      if (count === 7) stream.session.goaway(0, stream.id);
      if (count <= 7) setTimeout(() => stream.destroyed || answer(stream, path), 10);
    });
    const { askAll } = await open(server, 'https');
    expect(await askAll(paths(60))).toEqual(paths(60));
    expect(counts.size).toBe(9);
  });

  test('a server that asks for HTTP/1.1 gets it', async () => {
    const server = createSecureServer({ ...certificate(), allowHTTP1: true }, (request, response) => {
      if (request.stream) request.stream.on('error', () => {}).close(constants.NGHTTP2_HTTP_1_1_REQUIRED);
      else echo(request, response);
    });
    expect(await (await open(server, 'https')).askAll(paths(5))).toEqual(paths(5));
  });

  test('a response may have hundreds of headers', async () => {
    const server = createSecureServer(certificate(), (request, response) => {
      for (const path of paths(300)) response.setHeader(`x-${path.slice(1)}`, 'v');
      echo(request, response);
    });
    expect((await (await open(server, 'https')).ask('/')).reply.headers['x-299']).toBe('v');
  });

  test('a POST carries its body', async () => {
    const { ask } = await open(
      createSecureServer(certificate(), (request, response) => request.pipe(response)),
      'https',
    );
    expect((await ask('/', { method: 'POST', body: Buffer.from('query') })).text).toBe('query');
  });

  test('a stalled or unwanted stream is cancelled, and the others go on', async () => {
    const closed = [];
    const server = onStream((stream, path) => {
      stream.on('close', () => closed.push(path));
      if (path === '/endless') {
        stream.respond({ ':status': 200 });
        stream.write(Buffer.alloc(5_000_000));
      } else if (path !== '/silent') answer(stream, path);
    });
    const { client, origin, ask } = await open(server, 'https', { timeout: 0.5 });
    (await client.request(`${origin}/endless`)).cancel();
    expect((await ask('/silent')).failure.reason).toBe('timeout');
    expect((await ask('/fine')).text).toBe('/fine');
    await vi.waitUntil(() => closed.length === 3);
  });
});

describe('certificates', () => {
  test.each([
    ['self-signed', 'site.test', /self-signed/],
    ['expired', 'site.test', /expired/],
    ['known', 'wrong.test', /another name/],
  ])('a %s one at %s is explained, and accepted only while the host is trusted', async (name, host, detail) => {
    const { port } = await listen(createHttpsServer(certificate(name), echo));
    const url = `https://${host}/`;
    const client = clientFor(url, { network: pretendNetwork({ [host]: '127.0.0.1' }, { 443: port }) });
    const trusting = (...trustedHosts) => {
      client.configure(settingsSchema.parse({ startUrls: [url], trustedHosts }));
      return get(client, url);
    };
    expect((await trusting('other.test')).failure).toEqual({
      reason: 'certificate',
      detail: expect.stringMatching(detail),
    });
    expect((await trusting(host.toUpperCase())).text).toBe('/');
    expect((await trusting()).failure.reason).toBe('certificate');
  });

  test('https on a plain port is named', async () => {
    const { ask } = await open(createServer(echo), 'https');
    expect((await ask('/')).failure).toEqual({ reason: 'bad-response', detail: 'this port does not speak https' });
  });
});
