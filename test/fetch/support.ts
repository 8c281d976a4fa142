import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';
import { settingsSchema } from '../../app/project.ts';
import { createClient } from '../../main/engine/fetch/client.ts';
import { NO_SECRETS, takeSecrets } from '../../main/engine/fetch/secrets.ts';
import { sharedContext } from '../../main/engine/fetch/tls.ts';

const pem = (name) => readFileSync(new URL(`certificates/${name}.pem`, import.meta.url));

/** Server options. `known` is trusted in these tests, for site.test, other.test and 127.0.0.1. */
export const certificate = (name = 'known') => ({ key: pem('key'), cert: pem(name) });
sharedContext().context.addCACert(pem('known'));

export function clientFor(start, { settings = {}, secrets = {}, ...options } = {}) {
  const taken = takeSecrets({ startUrls: [start].flat(), ...settings }, { ...NO_SECRETS, ...secrets });
  const client = createClient({ settings: settingsSchema.parse(taken.settings), secrets: taken.secrets, ...options });
  onTestFinished(() => client.close());
  return client;
}

/** A whole request: the reply with its `body`, or the `failure` that ended it. */
export async function get(client, url, options?) {
  const reply = await client.request(url, options);
  if ('failure' in reply) return reply;
  const chunks = [];
  try {
    for (let chunk = await reply.read(); chunk; chunk = await reply.read()) chunks.push(chunk);
  } catch (error) {
    return { failure: error.failure };
  }
  const body = Buffer.concat(chunks);
  return { reply, status: reply.status, body, text: body.toString() };
}

/** Runs any kind of server on loopback until the test ends. */
export async function listen(server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: server.address().port, sockets };
}

/** A make-believe internet. Whatever address is dialled, the socket goes to a port on loopback. */
export function pretendNetwork(names, ports = {}) {
  const dialled = [];
  return {
    dialled,
    resolve: async (host) => [names[host] ?? []].flat(),
    dial(addresses, port) {
      dialled.push(...addresses);
      return connect(ports[port] ?? port, '127.0.0.1');
    },
  };
}
