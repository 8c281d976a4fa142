import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Refusal } from '../../../app/errors.ts';

export const LOOPBACK_NAMES = ['127.0.0.1', 'localhost'];

/** Listens on this computer only, on a free port unless one is given. */
export async function listen(server: Server, port = 0): Promise<{ port: number; close(): Promise<void> }> {
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === 'EADDRINUSE' ? 'another program is using it' : message;
    throw new Refusal('bad-input', `Cannot listen on port ${port}: ${cause}.`);
  }
  return {
    port: (server.address() as AddressInfo).port,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/**
 * The address that was asked for, if its host is one of `names`. Any website can point a name of its own at
 * 127.0.0.1, and the Host header is what gives that away.
 */
export function askedAddress(request: IncomingMessage, names: string[]): URL | undefined {
  const text = `http://${request.headers.host}${request.url}`;
  const address = request.url?.startsWith('/') && URL.canParse(text) ? new URL(text) : undefined;
  return address && names.includes(address.hostname) ? address : undefined;
}

export function sendText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
}
