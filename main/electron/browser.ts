import { randomUUID } from 'node:crypto';
import { app, BrowserWindow, type Cookie, type Session, session as sessions, type WebPreferences } from 'electron';
import {
  type BrowserCookie,
  type DevtoolsEvent,
  type DevtoolsPort,
  type OpenBrowser,
  PROXY_EVERYTHING,
  proxyRule,
  TAB_GONE,
} from '../engine/render/devtools.ts';
import { cutOff } from './cut-off.ts';
import { SignInWindows } from './sign-in-window.ts';

const SAME_SITE = { strict: 'Strict', lax: 'Lax', no_restriction: 'None', unspecified: undefined } as const;
const WEB_SCHEMES = /^(https?|wss?|data|blob|about):/;

function toBrowserCookie(cookie: Cookie): BrowserCookie {
  const host = (cookie.domain ?? '').replace(/^\./, '');
  return {
    name: cookie.name,
    value: cookie.value,
    domain: cookie.hostOnly ? host : `.${host}`,
    path: cookie.path ?? '/',
    expires: cookie.expirationDate ?? -1,
    httpOnly: cookie.httpOnly ?? false,
    secure: cookie.secure ?? false,
    sameSite: SAME_SITE[cookie.sameSite],
  };
}

/** Lives in memory only, and grants a site nothing. The proof opens files, and its tab lets through only the copy's own. */
function untrustedSession(mayOpenFiles: boolean): Session {
  const session = sessions.fromPartition(`site-${randomUUID()}`, { cache: false });
  session.setPermissionRequestHandler((_contents, _permission, decide) => decide(false));
  session.setPermissionCheckHandler(() => false);
  session.setSpellCheckerEnabled(false);
  session.on('will-download', (event) => event.preventDefault());
  session.webRequest.onBeforeRequest(({ url }, decide) =>
    decide({ cancel: !WEB_SCHEMES.test(url) && !(mayOpenFiles && url.startsWith('file:')) }),
  );
  return session;
}

const isolated = (session: Session): WebPreferences => ({
  session,
  sandbox: true,
  contextIsolation: true,
  nodeIntegration: false,
  spellcheck: false,
});

function hiddenWindow(session: Session): BrowserWindow {
  const window = new BrowserWindow({
    show: false,
    webPreferences: { ...isolated(session), backgroundThrottling: false, disableDialogs: true },
  });
  window.webContents.setAudioMuted(true);
  window.webContents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp');
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  return window;
}

/** Passes on a window's DevTools events, and those of its frames and workers, whose sessions it notes in `owners`. */
function attach(
  window: BrowserWindow,
  tab: string,
  owners: Map<string, BrowserWindow>,
  emit: (e: DevtoolsEvent) => void,
): void {
  const { debugger: devtools } = window.webContents;
  const end = (): void => {
    // Not from inside the event, where Electron is still using the window.
    setImmediate(() => window.isDestroyed() || window.destroy());
  };
  devtools.on('message', (_event, method, params: { sessionId: string }, session) => {
    if (method === 'Target.attachedToTarget') owners.set(params.sessionId, window);
    if (method === 'Target.detachedFromTarget') owners.delete(params.sessionId);
    emit({ method, params, session: session || tab });
  });
  devtools.on('detach', end);
  window.webContents.on('render-process-gone', end);
  devtools.attach('1.3');
}

/** Electron's own Chromium: hidden windows to render in, or a visible one to sign in with. */
export const openElectronBrowser: OpenBrowser = async (purpose, route): Promise<DevtoolsPort> => {
  await app.whenReady();
  const session = untrustedSession(purpose === 'render');
  const closeDeadEnd = purpose === 'render' ? await cutOff(session) : undefined;
  if (route?.proxy) await session.setProxy({ proxyRules: proxyRule(route.proxy), proxyBypassRules: PROXY_EVERYTHING });
  const listeners: ((event: DevtoolsEvent) => void)[] = [];
  const tabs = new Map<string, BrowserWindow>();
  const children = new Map<string, BrowserWindow>();
  let onClosed = (): void => {};
  let isClosed = false;

  const emit = (event: DevtoolsEvent): void => {
    for (const listener of listeners) listener(event);
  };
  const keep = (window: BrowserWindow, isAnnounced: boolean): string => {
    const tab = randomUUID();
    tabs.set(tab, window);
    window.once('closed', () => {
      tabs.delete(tab);
      for (const [child, owner] of children) if (owner === window) children.delete(child);
      if (isAnnounced) emit({ method: TAB_GONE, params: {}, session: tab });
    });
    return tab;
  };
  const signIn = new SignInWindows(isolated(session), route, (popup) => keep(popup, false));

  return {
    closed: new Promise((resolve) => {
      onClosed = resolve;
    }),
    onEvent: (listener) => void listeners.push(listener),
    async openTab(url) {
      if (isClosed) throw new Error('The browser has closed');
      if (purpose === 'sign-in') return keep(signIn.open(url), true);
      const window = hiddenWindow(session);
      const tab = keep(window, true);
      // Commands wait for ever in a window that has loaded nothing.
      await window.loadURL(url);
      attach(window, tab, children, emit);
      return tab;
    },
    closeTab: async (tab) => tabs.get(tab)?.destroy(),
    async send(method, params, to) {
      const window = tabs.get(to) ?? children.get(to);
      if (!window) throw new Error('The tab has closed');
      // A window's own session has no name in Electron.
      return window.webContents.debugger.sendCommand(method, params, ...(tabs.has(to) ? [] : [to]));
    },
    async identity() {
      if (isClosed) throw new Error('The browser has closed');
      const cookies = (await session.cookies.get({})).map(toBrowserCookie);
      const { credentials, proxyLogin } = signIn;
      return { cookies, userAgent: session.getUserAgent(), credentials: { ...credentials }, proxyLogin };
    },
    async close() {
      isClosed = true;
      for (const window of [...tabs.values()]) if (!window.isDestroyed()) window.destroy();
      await Promise.all([closeDeadEnd?.(), session.clearData()]).finally(onClosed);
    },
  };
};
