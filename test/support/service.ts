import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { SOCKET_PATH } from '../../app/transport.ts';
import { tempDir } from './site.ts';
import { runUi } from './window.ts';

/** The built service, reached as the window reaches it. */
export async function openService(home = tempDir(), env = {}) {
  const ui = await runUi(home, { env });
  onTestFinished(() => ui.stop());
  const { origin, host, search } = new URL(ui.url);
  const socket = new WebSocket(`ws://${host}${SOCKET_PATH}${search}`, { origin });
  const events = [];
  const pending = [];
  socket.on('message', (data) => {
    const { id, answer, event } = JSON.parse(String(data));
    if (event) events.push(event);
    else pending[id](answer);
  });
  await once(socket, 'open');

  async function call(method, args) {
    const { value, error } = await new Promise((resolve) => {
      socket.send(JSON.stringify({ id: pending.push(resolve) - 1, method, args }));
    });
    if (error) throw Object.assign(new Error(error.message), error);
    return value;
  }
  const api = new Proxy(
    {},
    {
      get:
        (_, method) =>
        (...args) =>
          call(method, args),
    },
  );
  const latest = (id) => events.findLast((event) => event.copy?.id === id)?.copy;

  /** Waits until the events show a copy like this. */
  const until = (id, shape) =>
    vi.waitFor(
      () => {
        expect(latest(id)).toMatchObject(shape);
        return latest(id);
      },
      { timeout: 20_000, interval: 20 },
    );

  const create = (site, settings = {}, secrets = undefined) =>
    api.createCopy('A site', join(tempDir(), 'copy'), { startUrls: [site.url()], ...settings }, secrets);

  return {
    api,
    call,
    events,
    home,
    until,
    create,
    copied: async (...args) => until((await create(...args)).id, { status: 'idle' }),
    stop: ui.stop,
  };
}
