import { type ChildProcess, spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { Refusal } from '../../../app/errors.ts';
import {
  type BrowserCookie,
  type BrowserPurpose,
  type DevtoolsEvent,
  type DevtoolsPort,
  type OpenBrowser,
  PROXY_EVERYTHING,
  proxyRule,
  TAB_GONE,
} from './devtools.ts';
import { findBrowser } from './find-browser.ts';
import { DevtoolsPipe } from './pipe.ts';
import { createProfile, REMOVAL, removeProfile } from './profile.ts';

const START_MS = 45_000;
const CLOSE_MS = 3000;

const COMMON_FLAGS = [
  '--remote-debugging-pipe',
  // Also keeps the browser alive after its last window closes.
  '--no-startup-window',
  // On Windows either browser may start itself anew, and the new process has no pipes.
  '--edge-skip-compat-layer-relaunch',
  '--do-not-de-elevate',
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-component-extensions-with-background-pages',
  '--disable-default-apps',
  '--disable-extensions',
  '--disable-sync',
  '--disable-breakpad',
  '--password-store=basic',
  '--use-mock-keychain',
];

const UNWANTED_FEATURES = ['Translate', 'MediaRouter', 'OptimizationHints', 'DestroyProfileOnBrowserClose'];

/** These start requests of their own, or spend time on each page for an interface that nobody sees. */
const UNWANTED_IN_RENDERING = [
  'HttpsUpgrades',
  'Prerender2',
  'BackForwardCache',
  'RenderDocument',
  'PaintHolding',
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'PreloadTopChromeWebUI',
  'InitialWebUI',
];

const proxyFlags = (proxy: string): string[] => [
  `--proxy-server=${proxyRule(proxy)}`,
  `--proxy-bypass-list=${PROXY_EVERYTHING}`,
];

const FLAGS: Record<BrowserPurpose, string[]> = {
  render: [
    '--headless',
    '--mute-audio',
    '--hide-scrollbars',
    '--disable-gpu',
    '--disable-background-timer-throttling',
    '--disable-backgrounding-occluded-windows',
    '--disable-renderer-backgrounding',
    '--disable-ipc-flooding-protection',
    `--disable-features=${[...UNWANTED_FEATURES, ...UNWANTED_IN_RENDERING]}`,
    // The dead end for all that is not answered through the port: it goes to a proxy, and no name resolves.
    ...proxyFlags('http://dead-end.invalid'),
    '--host-resolver-rules=MAP * ~NOTFOUND',
    '--webrtc-ip-handling-policy=disable_non_proxied_udp',
    '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
    '--disable-quic',
  ],
  'sign-in': [`--disable-features=${UNWANTED_FEATURES}`, '--window-size=1100,850'],
};

function kill(child: ChildProcess): void {
  try {
    if (process.platform === 'win32' || !child.pid) child.kill();
    else process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

function launch(program: string, flags: string[], profile: string): ChildProcess {
  // Chromium refuses to start its sandbox as root.
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  return spawn(program, [...COMMON_FLAGS, ...flags, ...sandbox, `--user-data-dir=${profile}`], {
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    // In a group of its own, Ctrl-C reaches Sitefold alone. The browser ends by itself when the pipe closes.
    detached: process.platform !== 'win32',
  });
}

function portOf(child: ChildProcess, profile: string): DevtoolsPort & { started: Promise<unknown> } {
  const listeners: ((event: DevtoolsEvent) => void)[] = [];
  const targets = new Map<string, string>();
  const emit = (event: DevtoolsEvent): void => {
    for (const listener of listeners) listener(event);
  };
  const pipe = new DevtoolsPipe(child.stdio[4] as Readable, child.stdio[3] as Writable, (method, params, session) => {
    if (session) return emit({ method, params, session });
    if (method !== 'Target.detachedFromTarget') return;
    const { sessionId } = params as { sessionId: string };
    if (targets.delete(sessionId)) emit({ method: TAB_GONE, params: {}, session: sessionId });
  });

  // A context of its own lives in memory, and keeps its session cookies after its last window closes.
  const context = pipe.send<{ browserContextId: string }>('Target.createBrowserContext').then(async (created) => {
    await pipe.send('Browser.setDownloadBehavior', { ...created, behavior: 'deny' });
    return created;
  });

  const removeAtExit = (): void => {
    kill(child);
    try {
      rmSync(profile, REMOVAL);
    } catch {
      // The next start removes it.
    }
  };
  process.once('exit', removeAtExit);
  const closed = new Promise((resolve) => child.once('exit', resolve).once('error', resolve)).then(async () => {
    pipe.end();
    kill(child);
    await removeProfile(profile);
    process.off('exit', removeAtExit);
  });

  return {
    started: context,
    closed,
    send: (method, params, session) => pipe.send(method, params, session),
    onEvent: (listener) => void listeners.push(listener),
    async openTab(url) {
      // A tab behind another draws hardly any frames, and lazy content waits for frames.
      const wanted = { url, newWindow: true, ...(await context) };
      const { targetId } = await pipe.send<{ targetId: string }>('Target.createTarget', wanted);
      const attached = await pipe.send<{ sessionId: string }>('Target.attachToTarget', { targetId, flatten: true });
      targets.set(attached.sessionId, targetId);
      return attached.sessionId;
    },
    async closeTab(session) {
      await pipe.send('Target.closeTarget', { targetId: targets.get(session) }).catch(() => {});
    },
    async identity() {
      const { cookies } = await pipe.send<{ cookies: BrowserCookie[] }>('Storage.getCookies', await context);
      const { userAgent } = await pipe.send<{ userAgent: string }>('Browser.getVersion');
      return { cookies, userAgent };
    },
    async close() {
      const impatience = setTimeout(kill, CLOSE_MS, child);
      pipe.send('Browser.close').catch(() => {});
      await closed;
      clearTimeout(impatience);
    },
  };
}

function whyNotStarted(complaints: string): string {
  if (/missing x server|\$DISPLAY|wayland display/i.test(complaints)) return 'there is no display to open a window on';
  const lines = complaints.trim().split('\n');
  const line = lines.find((text) => text.includes('FATAL')) ?? lines.at(-1);
  return line?.replace(/^\[.*?\] /, '').slice(0, 300) || 'it did not answer as Chrome, Chromium or Edge does';
}

/** Starts the installed Chrome, Chromium or Edge. */
export const openInstalledBrowser: OpenBrowser = async (purpose, route) => {
  const program = findBrowser();
  if (!program) return undefined;
  const profile = await createProfile();
  const child = launch(program, [...FLAGS[purpose], ...(route?.proxy ? proxyFlags(route.proxy) : [])], profile);
  let complaints = '';
  const note = (text: Buffer | Error): void => {
    complaints = `${complaints}${text}`.slice(-4000);
  };
  child.on('error', note).stderr?.on('data', note);

  const { started, ...port } = portOf(child, profile);
  const impatience = setTimeout(kill, START_MS, child);
  try {
    await started;
    return port;
  } catch {
    await port.close();
    throw new Refusal('no-browser', `The browser ${program} did not start: ${whyNotStarted(complaints)}`);
  } finally {
    clearTimeout(impatience);
  }
};
