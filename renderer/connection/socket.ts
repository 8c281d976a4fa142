import type { ServiceEvent } from '../../app/api.ts';
import {
  type CallResult,
  SOCKET_PATH,
  type SocketCall,
  type SocketMessage,
  type Transport,
} from '../../app/transport.ts';

const RETRY_MS = 1000;
const UNREACHABLE: CallResult = {
  error: {
    code: 'cancelled',
    message: 'Sitefold is not answering. Run "sitefold ui" and open the whole address that it prints.',
  },
};

/** Moves the token from the address bar to this origin's storage, where a reload or a second tab finds it. */
function keepToken(): void {
  const address = new URL(location.href);
  const token = address.searchParams.get('token');
  if (!token) return;
  localStorage.setItem('token', token);
  address.searchParams.delete('token');
  history.replaceState(history.state, '', address);
}

/** Reaches `sitefold ui` over a WebSocket, and keeps trying whenever the line is down. */
export function socketTransport(onStatus: (up: boolean) => void): Transport {
  const waiting = new Map<number, (answer: CallResult) => void>();
  const listeners: ((event: ServiceEvent) => void)[] = [];
  let lastId = 0;
  let opened: Promise<WebSocket | undefined>;

  function receive(message: SocketMessage): void {
    if ('event' in message) {
      for (const listener of listeners) listener(message.event);
    } else {
      waiting.get(message.id)?.(message.answer);
      waiting.delete(message.id);
    }
  }

  function connect(): void {
    const token = encodeURIComponent(localStorage.getItem('token') ?? '');
    const socket = new WebSocket(`ws://${location.host}${SOCKET_PATH}?token=${token}`);
    socket.onmessage = ({ data }) => receive(JSON.parse(data));
    opened = new Promise((resolve) => {
      socket.onopen = () => {
        resolve(socket);
        onStatus(true);
      };
      socket.onclose = () => {
        resolve(undefined);
        // A call is never sent twice: it may have taken effect.
        for (const id of waiting.keys()) receive({ id, answer: UNREACHABLE });
        onStatus(false);
        setTimeout(connect, RETRY_MS);
      };
    });
  }

  keepToken();
  connect();
  return {
    async call(method, args) {
      const socket = await opened;
      if (socket?.readyState !== WebSocket.OPEN) return UNREACHABLE;
      // JSON would turn an argument that was left out into null.
      const given = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
      const call: SocketCall = { id: ++lastId, method, args: given };
      socket.send(JSON.stringify(call));
      return new Promise((resolve) => waiting.set(call.id, resolve));
    },
    onEvent: (listener) => listeners.push(listener),
  };
}
