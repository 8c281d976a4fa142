import type { Api, ServiceEvent } from '../../app/api.ts';
import { Refusal } from '../../app/errors.ts';
import type { Transport } from '../../app/transport.ts';
import { socketTransport } from './socket.ts';

declare global {
  interface Window {
    sitefold?: Transport;
  }
}

function topic<Value>() {
  const listeners = new Set<(value: Value) => void>();
  return {
    publish(value: Value): void {
      for (const listener of [...listeners]) listener(value);
    },
    subscribe(listener: (value: Value) => void): () => void {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

const events = topic<ServiceEvent>();
const connection = topic<boolean>();
const transport = window.sitefold ?? socketTransport(connection.publish);
transport.onEvent(events.publish);

async function call(method: string, args: unknown[]): Promise<unknown> {
  const answer = await transport.call(method, args);
  if (!('error' in answer)) return answer.value;
  const { code, message } = answer.error;
  throw code === 'bug' ? new Error(message) : new Refusal(code, message);
}

/** The service, over IPC in the desktop app and over loopback in a browser. */
export const api = new Proxy({} as Api, {
  get:
    (_target, method: string) =>
    (...args: unknown[]) =>
      call(method, args),
});

export const onServiceEvent = events.subscribe;

/** Tells when the loopback line comes up or goes down. Events are lost while it is down, so ask again after. */
export const onConnection = connection.subscribe;
