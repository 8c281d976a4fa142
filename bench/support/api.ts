import { once } from 'node:events';
import { WebSocket } from 'ws';
import type { Api } from '../../app/api.ts';
import { type CallResult, SOCKET_PATH, type SocketMessage } from '../../app/transport.ts';
import { runUi } from '../../test/support/window.ts';
import { type Bench, CLI } from './bench.ts';

type Call = <Method extends keyof Api>(method: Method, ...args: Parameters<Api[Method]>) => Promise<Value<Method>>;
type Value<Method extends keyof Api> = Api[Method] extends (...args: never[]) => Promise<infer Result> ? Result : never;

/** Calls the service of `sitefold ui` as its window does, one call at a time. */
export async function withApi(bench: Bench, use: (call: Call) => Promise<void>): Promise<void> {
  const ui = await runUi(bench.home, { cli: CLI });
  try {
    const { host, origin, search } = new URL(ui.url);
    const socket = new WebSocket(`ws://${host}${SOCKET_PATH}${search}`, { origin });
    await once(socket, 'open');
    let pending: PromiseWithResolvers<CallResult> | undefined;
    socket.on('message', (data) => {
      const message: SocketMessage = JSON.parse(String(data));
      if ('answer' in message) pending?.resolve(message.answer);
    });
    await use(async (method, ...args) => {
      pending = Promise.withResolvers();
      socket.send(JSON.stringify({ id: 1, method, args }));
      const answer = await pending.promise;
      if ('error' in answer) throw new Error(answer.error.message);
      return answer.value as Value<typeof method>;
    });
  } finally {
    await ui.stop();
  }
}
