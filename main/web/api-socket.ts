import type { WebSocket } from 'ws';
import type { SocketCall, SocketMessage } from '../../app/transport.ts';
import { callApi } from '../service/dispatch.ts';
import type { createService } from '../service/service.ts';

const UNSUPPORTED_DATA = 1003;

function parseCall(text: string): SocketCall | undefined {
  try {
    const call = JSON.parse(text);
    return Number.isInteger(call.id) ? call : undefined;
  } catch {
    return undefined;
  }
}

/** Answers one window's calls, and passes the service's events on to it for as long as it is there. */
export function attend(socket: WebSocket, service: ReturnType<typeof createService>): void {
  const post = (message: SocketMessage) => socket.send(JSON.stringify(message));
  const unsubscribe = service.subscribe((event) => post({ event }));
  socket.on('close', unsubscribe);
  socket.on('error', () => socket.terminate());
  socket.on('message', async (data) => {
    const call = parseCall(String(data));
    if (call) post({ id: call.id, answer: await callApi(service.api, call.method, call.args) });
    else socket.close(UNSUPPORTED_DATA);
  });
}
