import { createServer } from 'node:http';
import type { Session } from 'electron';
import { PROXY_EVERYTHING } from '../engine/render/devtools.ts';
import { listen } from '../service/reader/loopback.ts';

/**
 * Sends a session's traffic, but for the hosts in `except`, to a proxy that hangs up. That also catches what no
 * request hook sees: name look-ups, early connections and WebRTC over TCP. Returns the way to close the proxy.
 */
export async function cutOff(session: Session, except: string[] = []): Promise<() => Promise<void>> {
  const deadEnd = createServer().on('connection', (socket) => socket.destroy());
  const { port, close } = await listen(deadEnd.unref());
  // Later rules win.
  await session.setProxy({
    proxyRules: `127.0.0.1:${port}`,
    proxyBypassRules: [PROXY_EVERYTHING, ...except].join(','),
  });
  return close;
}
