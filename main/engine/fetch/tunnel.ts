import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { isIPv6, type Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { FetchError } from './faults.ts';
import { isSocks, proxyHeaders } from './proxy.ts';

async function throughSocks(socket: Socket, proxy: URL, host: string, port: number): Promise<void> {
  const { SocksClient } = await import('socks');
  await SocksClient.createConnection({
    command: 'connect',
    existing_socket: socket,
    destination: { host, port },
    proxy: {
      host: proxy.hostname,
      port: socket.remotePort ?? 0,
      type: proxy.protocol.startsWith('socks4') ? 4 : 5,
      userId: percentDecode(proxy.username),
      password: percentDecode(proxy.password),
    },
  }).catch((error: Error) => {
    throw new FetchError({ reason: 'proxy', detail: error.message });
  });
}

async function throughConnect(socket: Socket, proxy: URL, host: string, port: number): Promise<void> {
  const path = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const headers = { host: path, connection: 'keep-alive', ...proxyHeaders(proxy) };
  const asking = request({ method: 'CONNECT', path, headers, createConnection: () => socket }).end();
  const [{ statusCode = 0 }] = (await once(asking, 'connect')) as [IncomingMessage];
  if (statusCode >= 200 && statusCode < 300) return;
  const detail = statusCode === 407 ? 'it wants a user and password, or other ones' : `it answered ${statusCode}`;
  throw new FetchError({ reason: 'proxy', detail });
}

/** Asks the proxy at the other end of `socket` to join it to a host. */
export const openTunnel = (socket: Socket, proxy: URL, host: string, port: number): Promise<void> =>
  (isSocks(proxy) ? throughSocks : throughConnect)(socket, proxy, host, port);
