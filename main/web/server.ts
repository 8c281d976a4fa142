import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import send from 'send';
import { WebSocketServer } from 'ws';
import { SOCKET_PATH } from '../../app/transport.ts';
import { nodePlatform } from '../service/node-platform.ts';
import type { Platform } from '../service/platform.ts';
import { askedAddress, LOOPBACK_NAMES, listen, sendText } from '../service/reader/loopback.ts';
import { createService } from '../service/service.ts';
import { WINDOW_FOLDER, WINDOW_HEADERS } from '../service/window-files.ts';
import { attend } from './api-socket.ts';

export interface Ui {
  /** Holds the token, so whoever has this address can use Sitefold. */
  url: string;
  close(): Promise<void>;
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

function mayUseApi(request: IncomingMessage, token: string): boolean {
  const address = askedAddress(request, LOOPBACK_NAMES);
  return (
    address?.pathname === SOCKET_PATH &&
    request.headers.origin === address.origin &&
    timingSafeEqual(digest(address.searchParams.get('token') ?? ''), digest(token))
  );
}

function serveWindow(request: IncomingMessage, response: ServerResponse): void {
  const address = askedAddress(request, LOOPBACK_NAMES);
  response.setHeaders(new Map(Object.entries(WINDOW_HEADERS)));
  if (address) send(request, address.pathname, { root: WINDOW_FOLDER }).pipe(response);
  else sendText(response, 403, 'Sitefold answers only at the address that it printed.');
}

/** Serves the window and its API to a browser on this computer. */
export async function startUi({ port, platform }: { port?: number; platform?: Platform } = {}): Promise<Ui> {
  // `npm run dev` fixes the token, so that an open tab outlives a restart.
  const token = process.env.SITEFOLD_UI_TOKEN || randomBytes(24).toString('base64url');
  const service = createService(platform ?? nodePlatform());
  const server = createServer(serveWindow);
  const sockets = new WebSocketServer({ noServer: true });
  server.on('upgrade', (request, socket, head) => {
    if (mayUseApi(request, token)) sockets.handleUpgrade(request, socket, head, (client) => attend(client, service));
    else socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n', () => socket.destroy());
  });
  const listening = await listen(server, port);
  return {
    url: `http://127.0.0.1:${listening.port}/?token=${token}`,
    async close() {
      for (const client of sockets.clients) client.terminate();
      await Promise.all([listening.close(), service.close()]);
    },
  };
}
