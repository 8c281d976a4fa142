import { once } from 'node:events';
import { createServer } from 'node:http';
import { createSecureServer } from 'node:http2';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer as createTcpServer } from 'node:net';
import { beforeEach, expect, test, vi } from 'vitest';
import { systemNetwork } from '../../main/engine/fetch/network.ts';
import { certificate, clientFor, get, listen, pretendNetwork } from './support.ts';

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  return () => vi.unstubAllEnvs();
});

const LOGIN = `Basic ${btoa('ann:p@ss')}`;
const answer = (request, response) => response.end(`site ${request.headers['proxy-authorization']}`);
const through = (proxy, options = {}) =>
  clientFor('https://site.test/', {
    settings: { proxy },
    network: pretendNetwork({ 'inner.test': '10.0.0.1' }),
    ...options,
  });

/** Joins a socket to the one site behind the proxies. */
async function siteBehind() {
  const plain = await listen(createServer(answer));
  const secure = await listen(createSecureServer(certificate(), answer));
  return (socket, port) =>
    socket.pipe(connect((port === 443 ? secure : plain).port, '127.0.0.1').on('error', () => {})).pipe(socket);
}

async function httpProxy({ secure = false, login = undefined } = {}) {
  const join = await siteBehind();
  const asked = [];
  const admits = (request) => asked.push(request.url) && request.headers['proxy-authorization'] === login;
  const server = (secure ? createHttpsServer(certificate()) : createServer())
    .on('request', (request, response) => response.writeHead(admits(request) ? 200 : 407).end('forwarded'))
    .on('connect', (request, socket) => {
      socket.on('error', () => {});
      if (!admits(request)) return socket.end('HTTP/1.1 407 No\r\n\r\n');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      join(socket, 443);
    });
  return { host: `127.0.0.1:${(await listen(server)).port}`, asked, server };
}

test.each(['http', 'https'])('an %s proxy forwards http and tunnels https, and keeps its password', async (scheme) => {
  const { host, asked } = await httpProxy({ secure: scheme === 'https', login: LOGIN });
  const client = through(`${scheme}://ann:p%40ss@${host}`);
  expect((await get(client, 'http://site.test/a?b')).text).toBe('forwarded');
  expect((await get(client, 'https://site.test/')).text).toBe('site undefined');
  expect(asked).toEqual(['http://site.test/a?b', 'site.test:443']);
});

test('a SOCKS proxy is given the name and the password', async () => {
  const join = await siteBehind();
  const heard = [];
  const server = createTcpServer(async (socket) => {
    let message: Buffer;
    for (const reply of ['0502', '0100', '05000001000000000000']) {
      [message] = await once(socket, 'data');
      heard.push(message.toString('latin1'));
      socket.write(reply, 'hex');
    }
    join(socket, message.readUInt16BE(message.length - 2));
  });
  const client = through(`socks5://ann:p%40ss@127.0.0.1:${(await listen(server)).port}`);
  expect((await get(client, 'http://site.test/')).text).toBe('site undefined');
  expect((await get(client, 'https://site.test/')).text).toBe('site undefined');
  expect(heard.join()).toMatch(/ann.p@ss.*site\.test/s);
});

test("a proxy's faults are named as its own", async () => {
  const { host, server } = await httpProxy({ login: LOGIN });
  const { failure } = await get(through(`ann:wrong@${host}`), 'https://site.test/');
  expect(failure).toEqual({ reason: 'proxy', detail: expect.stringContaining('password') });
  server.close();
  expect((await get(through(host), 'http://site.test/')).failure).toEqual({
    reason: 'proxy',
    detail: `${host}: the server refused the connection`,
  });
});

test("one proxy's password does not go to the next", async () => {
  const { host } = await httpProxy();
  const client = through(host, { secrets: { proxyCredentials: 'http://ann:pass@earlier.test:8080/' } });
  expect((await get(client, 'http://site.test/')).status).toBe(200);
});

test("the proxy variables come before the system's proxy", async () => {
  const [variable, system] = [await httpProxy(), await httpProxy()];
  vi.stubEnv('HTTPS_PROXY', variable.host);
  vi.stubEnv('NO_PROXY', 'other.test');
  const client = through(null, { systemProxy: async (url) => (url.startsWith('http:') ? system.host : undefined) });
  await get(client, 'https://site.test/');
  await get(client, 'http://site.test/');
  expect([variable.asked, system.asked]).toEqual([['site.test:443'], ['http://site.test/']]);
  expect((await get(client, 'https://other.test/')).failure.reason).toBe('host-not-found');
});

test("this machine's own sites do not go to a proxy elsewhere", async () => {
  vi.stubEnv('http_proxy', 'http://proxy.test:8080');
  const url = `http://localhost:${(await listen(createServer(answer))).port}/`;
  const network = { ...systemNetwork, resolve: async () => [] };
  expect((await get(clientFor(url, { network }), url)).status).toBe(200);
});

test('the guard holds behind a proxy', async () => {
  const { host, asked } = await httpProxy();
  const client = through(host);
  await get(client, 'https://site.test/', { start: true });
  for (const url of ['http://10.0.0.1/', 'http://localhost/', 'https://inner.test/']) {
    expect((await get(client, url)).failure.reason).toBe('private-address');
  }
  expect(asked).toEqual(['site.test:443']);
});
