import { realpath } from 'node:fs/promises';
import { createServer } from 'node:http';
import { Catalog } from './catalog.ts';
import { encodePath } from './files.ts';
import { answer } from './handler.ts';
import { askedAddress, LOOPBACK_NAMES, listen, sendText } from './loopback.ts';
import { announceReader, newReaderHost } from './origins.ts';

export interface CopyServer {
  /** The origin, with a `/`. */
  url: string;
  /** The address of a saved path, or of the first page. */
  urlOf(path?: string): string;
  close(): Promise<void>;
}

/** Sent with every response, since a page could borrow the rights of any document on its origin that lacked them. */
const CONFINEMENT = {
  'content-security-policy': "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self'",
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-dns-prefetch-control': 'off',
  // A run rewrites files, and what a path means depends on who asks.
  'cache-control': 'no-cache',
  vary: 'sec-fetch-dest',
};

/** Stops what a content policy cannot: navigation, WebRTC and early connections. So `serve` leaves links alone. */
const READER_CONFINEMENT = {
  ...CONFINEMENT,
  'connection-allowlist': '(response-origin); redirects=allow; webrtc=block',
};

/** Serves a copy on loopback: for the window's reader, or as it is for a browser. */
export async function serveCopy(dir: string, options: { port?: number; reader?: boolean } = {}): Promise<CopyServer> {
  const { port, reader = false } = options;
  const catalog = new Catalog(dir);
  const served = { root: await realpath(dir), catalog, reader };
  const names = reader ? [newReaderHost()] : LOOPBACK_NAMES;
  const headers = new Map(Object.entries(reader ? READER_CONFINEMENT : CONFINEMENT));

  const server = createServer((request, response) => {
    response.setHeaders(headers);
    const address = askedAddress(request, names);
    if (!address) return sendText(response, 403, 'This copy is served only at its own address.');
    answer(served, address, request, response).catch((error: Error) => {
      if (response.headersSent) response.destroy();
      else sendText(response, 500, `The copy cannot be read: ${error.message}`);
    });
  });
  // Node's own answer to a malformed request would have none of the headers.
  server.on('clientError', (_error, socket) => socket.destroy());

  const listening = await listen(server, port).catch((error) => {
    catalog.close();
    throw error;
  });
  const origin = `http://${names[0]}:${listening.port}`;
  const withdraw = reader ? announceReader(origin) : undefined;
  return {
    url: `${origin}/`,
    urlOf: (path = '') => origin + encodePath(path),
    async close() {
      withdraw?.();
      await listening.close();
      catalog.close();
    },
  };
}
