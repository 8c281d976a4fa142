import { once } from 'node:events';
import { connect } from 'node:net';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { openElectronBrowser } from '../../main/electron/browser.ts';
import { TAB_GONE } from '../../main/engine/render/devtools.ts';
import { beginSignIn } from '../../main/engine/render/sign-in.ts';
import { launchBrowser } from '../support/browser.ts';

const made = vi.hoisted(() => ({ windows: [], sessions: [] }));

vi.mock('electron', async () => {
  const { EventEmitter } = await import('node:events');
  const mock = (names, rest = {}) =>
    Object.assign(new EventEmitter(), Object.fromEntries(names.split(' ').map((name) => [name, vi.fn()])), rest);
  class BrowserWindow extends EventEmitter {
    gone = false;
    webContents = mock('setAudioMuted setWebRTCIPHandlingPolicy setWindowOpenHandler', {
      debugger: mock('attach sendCommand'),
      getURL: () => 'https://site.test/',
    });
    loadURL = vi.fn(async () => {});
    setTitle = vi.fn();
    constructor(options) {
      super();
      made.windows.push(Object.assign(this, { options }));
    }
    isDestroyed = () => this.gone;
    destroy() {
      this.gone = true;
      this.emit('closed');
    }
  }
  const cookies = [
    { name: 'a', value: '1', domain: 'site.test', hostOnly: true, path: '/', httpOnly: true, sameSite: 'lax' },
    {
      name: 'b',
      value: '2',
      domain: '.site.test',
      hostOnly: false,
      expirationDate: 2e9,
      secure: true,
      sameSite: 'no_restriction',
    },
  ];
  const fromPartition = (partition) => {
    const session = mock('setPermissionRequestHandler setPermissionCheckHandler setSpellCheckerEnabled setProxy', {
      partition,
      webRequest: mock('onBeforeRequest'),
      cookies: { get: async () => cookies },
      getUserAgent: () => 'Agent/1',
      clearData: vi.fn(async () => {}),
    });
    made.sessions.push(session);
    return session;
  };
  return { app: { whenReady: async () => {} }, BrowserWindow, session: { fromPartition } };
});

beforeEach(() => void Object.assign(made, { windows: [], sessions: [] }));
const handlerOf = (setter) => setter.mock.calls[0][0];

test('a rendering window is hidden, sandboxed, granted nothing and cut off', async () => {
  const port = await openElectronBrowser('render');
  await port.openTab('about:blank');
  const [[session], [window]] = [made.sessions, made.windows];
  expect(session.partition).not.toMatch(/^persist:/);
  expect(window.options).toMatchObject({
    show: false,
    webPreferences: { sandbox: true, contextIsolation: true, disableDialogs: true },
  });
  expect(window.options.webPreferences.preload).toBeUndefined();
  expect(handlerOf(window.webContents.setWindowOpenHandler)({})).toEqual({ action: 'deny' });
  const decide = vi.fn();
  handlerOf(session.setPermissionRequestHandler)(null, 'media', decide);
  handlerOf(session.webRequest.onBeforeRequest)({ url: 'sitefold://app/notes.txt' }, decide);
  session.emit('will-download', { preventDefault: () => decide('no download') });
  expect(decide.mock.calls.flat()).toEqual([false, { cancel: true }, 'no download']);

  const [host, deadEnd] = handlerOf(session.setProxy).proxyRules.split(':');
  await once(connect(Number(deadEnd), host).resume(), 'close');
  await port.close();
  await port.closed;
  expect([window.gone, session.clearData.mock.calls.length]).toEqual([true, 1]);
});

test('commands and events find their session, and a crash ends the tab', async () => {
  const port = await openElectronBrowser('render');
  const events = [];
  port.onEvent((event) => events.push([event.method, event.session]));
  const tab = await port.openTab('about:blank');
  const { webContents } = made.windows[0];
  webContents.debugger.emit('message', {}, 'Target.attachedToTarget', { sessionId: 'frame' }, '');
  webContents.debugger.emit('message', {}, 'Fetch.requestPaused', {}, 'frame');
  await port.send('Page.enable', {}, tab);
  await port.send('Fetch.enable', {}, 'frame');
  expect(webContents.debugger.sendCommand.mock.calls).toEqual([
    ['Page.enable', {}],
    ['Fetch.enable', {}, 'frame'],
  ]);
  webContents.emit('render-process-gone');
  await vi.waitFor(() =>
    expect(events).toEqual([
      ['Target.attachedToTarget', tab],
      ['Fetch.requestPaused', 'frame'],
      [TAB_GONE, tab],
    ]),
  );
  await expect(port.send('Page.enable', {}, 'frame')).rejects.toThrow('closed');
  await port.close();
});

test('a sign-in window names its site, has no debugger, and gives its cookies after closing', async () => {
  const signIn = await beginSignIn('https://site.test/', openElectronBrowser);
  const [window] = made.windows;
  window.webContents.emit('did-navigate', {}, 'https://id.test/login?next=1');
  expect(window.setTitle).toHaveBeenCalledWith('Sign in: https://id.test');
  const open = handlerOf(window.webContents.setWindowOpenHandler);
  expect([open({ url: 'https://id.test/' }).action, open({ url: 'file:///' }).action]).toEqual(['allow', 'deny']);
  expect(window.webContents.debugger.attach).not.toHaveBeenCalled();
  expect(made.sessions[0].setProxy).not.toHaveBeenCalled();
  window.destroy();
  await signIn.closed;
  expect(await signIn.finish()).toMatchObject({
    userAgent: 'Agent/1',
    cookies: [
      { name: 'a', domain: 'site.test', expires: -1, httpOnly: true, sameSite: 'Lax' },
      { name: 'b', domain: '.site.test', expires: 2e9, secure: true, sameSite: 'None' },
    ],
  });
});

test("a sign-in window goes the copy's way, and has a prompt for passwords", async () => {
  const route = { proxy: 'socks5h://ann:p%3Aw@proxy.test:1080', trustedHosts: ['Site.test'] };
  const signIn = await beginSignIn('https://site.test/', openElectronBrowser, route);
  expect(handlerOf(made.sessions[0].setProxy).proxyRules).toBe('socks5://proxy.test:1080');
  const ask = (name, ...details) =>
    new Promise((resolve) => {
      made.windows[0].webContents.emit(name, { preventDefault() {} }, ...details, (...answer) => resolve(answer));
    });
  expect(await ask('certificate-error', 'https://site.test/', '', {})).toEqual([true]);
  expect(await ask('certificate-error', 'https://other.test/', '', {})).toEqual([false]);

  const request = { url: 'https://site.test/a', firstAuthAttempt: true };
  expect(await ask('login', request, { isProxy: true })).toEqual(['ann', 'p:w']);
  expect(await ask('login', { url: 'https://other.test/a.png' }, { scheme: 'basic' })).toEqual([]);
  expect(made.windows).toHaveLength(1);

  // The prompt's own page is filled in, in a real browser.
  const answered = ask('login', request, { scheme: 'basic' });
  const [, prompt] = made.windows;
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const form = await browser.newPage();
  await form.route(/^https:/, (held) => {
    prompt.webContents.emit('will-navigate', { url: held.request().url(), preventDefault() {} });
    return held.abort();
  });
  await form.goto(handlerOf(prompt.loadURL));
  await form.getByLabel('User name').fill('bob');
  await form.getByLabel('Password').fill('é &+:');
  await form.keyboard.press('Enter');
  expect(await answered).toEqual(['bob', 'é &+:']);
  expect((await signIn.finish()).credentials).toEqual({ 'https://site.test': 'bob:é &+:' });
});
