import type { MessagePort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import type { BrowserIdentity, BrowserPurpose, DevtoolsEvent, DevtoolsPort, OpenBrowser } from './devtools.ts';

interface HostSide {
  /** False when no browser is installed. */
  open(id: number, purpose: BrowserPurpose): Promise<boolean>;
  openTab(id: number, url: string): Promise<string>;
  closeTab(id: number, session: string): Promise<void>;
  send(id: number, method: string, params: object, session: string): Promise<unknown>;
  identity(id: number): Promise<BrowserIdentity>;
  close(id: number): Promise<void>;
}

interface WorkerSide {
  event(id: number, event: DevtoolsEvent): void;
  closed(id: number): void;
}

const channelOf = (port: MessagePort) => ({
  post: (message: unknown) => port.postMessage(message),
  on: (listener: (message: unknown) => void) => void port.on('message', listener),
  timeout: -1,
});

/** Lends the host's browser to the thread at the other end. The result closes whatever that thread left open. */
export function serveBrowser(open: OpenBrowser, port: MessagePort): () => Promise<void> {
  const browsers = new Map<number, Promise<DevtoolsPort | undefined>>();
  const browser = async (id: number): Promise<DevtoolsPort> =>
    (await browsers.get(id)) ?? Promise.reject(new Error('The browser has closed'));
  const close = async (id: number): Promise<void> => (await browser(id).catch(() => undefined))?.close();

  const worker = createBirpc<WorkerSide, HostSide>(
    {
      async open(id, purpose) {
        browsers.set(id, open(purpose));
        const opened = await browsers.get(id);
        opened?.onEvent((event) => void worker.event(id, event));
        void opened?.closed.then(() => {
          browsers.delete(id);
          return worker.closed(id);
        });
        return opened !== undefined;
      },
      openTab: async (id, url) => (await browser(id)).openTab(url),
      closeTab: async (id, session) => (await browsers.get(id))?.closeTab(session),
      send: async (id, method, params, session) => (await browser(id)).send(method, params, session),
      identity: async (id) => (await browser(id)).identity(),
      close,
    },
    { ...channelOf(port), eventNames: ['event', 'closed'] },
  );
  port.unref();

  return async () => {
    await Promise.all(browsers.keys().map(close));
    port.close();
  };
}

/** The browser that `serveBrowser` lends. The port keeps this thread alive only while a browser is open. */
export function browserOver(port: MessagePort): OpenBrowser {
  const browsers = new Map<number, { listeners: ((event: DevtoolsEvent) => void)[]; onClosed(): void }>();
  let lastId = 0;
  const forget = (id: number): void => {
    browsers.get(id)?.onClosed();
    browsers.delete(id);
    if (browsers.size === 0) port.unref();
  };
  const host = createBirpc<HostSide, WorkerSide>(
    {
      event(id, event) {
        for (const listener of browsers.get(id)?.listeners ?? []) listener(event);
      },
      closed: forget,
    },
    channelOf(port),
  );
  port.unref();
  port.once('close', () => {
    host.$close();
    for (const id of browsers.keys()) forget(id);
  });

  return async (purpose) => {
    const id = ++lastId;
    const listeners: ((event: DevtoolsEvent) => void)[] = [];
    const closed = new Promise<void>((onClosed) => browsers.set(id, { listeners, onClosed }));
    port.ref();
    let isOpen = false;
    try {
      isOpen = await host.open(id, purpose);
    } finally {
      if (!isOpen) forget(id);
    }
    if (!isOpen) return undefined;
    return {
      closed,
      openTab: (url) => host.openTab(id, url),
      closeTab: (session) => host.closeTab(id, session).catch(() => {}),
      send: (method, params, session) => host.send(id, method, params, session),
      onEvent: (listener) => void listeners.push(listener),
      identity: () => host.identity(id),
      close: async () => (browsers.has(id) ? Promise.race([closed, host.close(id).catch(() => {})]) : undefined),
    };
  };
}
