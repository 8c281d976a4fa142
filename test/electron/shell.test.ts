import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test, vi } from 'vitest';
import { links, page, serve, tempDir } from '../support/site.ts';
import { mockElectron, mockPreloadElectron } from './mock-electron.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });
const preventable = (rest = {}) => ({ preventDefault: vi.fn(), ...rest });

async function load(options = {}, stored = undefined) {
  const home = tempDir();
  if (stored) writeFileSync(join(home, 'settings.json'), JSON.stringify(stored));
  const { electron, made } = mockElectron(options);
  vi.stubEnv('SITEFOLD_HOME', home);
  vi.resetModules();
  vi.doMock('electron', () => ({ ...electron, default: electron }));
  await import('../../dist/node/electron.js');
  return { electron, made, home };
}

/** The built shell, on the real service and engine. */
async function launch(stored = undefined) {
  const { electron, made, home } = await load({}, stored);
  made.becomeReady();
  await eventually(() => expect(made.windows[0].loadURL).toHaveBeenCalled());
  const [window] = made.windows;
  // As on Wayland, `ready-to-show` never comes.
  window.webContents.emit('did-stop-loading');
  await eventually(() => expect(window.isVisible()).toBe(true));
  const [[, handler]] = electron.ipcMain.handle.mock.calls;
  const ours = { sender: window.webContents, senderFrame: { url: 'sitefold://app/#/new', parent: null } };
  async function call(method, ...args) {
    const { value, error } = await handler(ours, method, args);
    if (error) throw new Error(error.message);
    return value;
  }
  async function quit() {
    electron.app.quit.mockClear();
    const event = preventable();
    electron.app.emit('before-quit', event);
    if (event.preventDefault.mock.calls.length) await eventually(() => expect(electron.app.quit).toHaveBeenCalled());
  }
  onTestFinished(quit);
  const copy = (url, more = {}, secrets = undefined) =>
    call('createCopy', 'Site', join(home, 'site'), { startUrls: [url], ...more }, secrets);
  const settled = () => eventually(async () => expect((await call('listCopies'))[0].outcome?.ending).toBe('ready'));
  return { electron, made, home, window, handler, ours, call, quit, copy, settled };
}

test('the shell loads before Electron is ready, and a second instance only quits', async () => {
  const first = await load();
  expect(first.electron.protocol.registerSchemesAsPrivileged).toHaveBeenCalledOnce();
  expect(first.made.windows).toEqual([]);

  const second = await load({ isFirstInstance: false });
  second.made.becomeReady();
  await new Promise(setImmediate);
  expect(second.electron.app.quit).toHaveBeenCalledOnce();
  expect(second.electron.session.fromPartition).not.toHaveBeenCalled();
});

test('the window is sandboxed, in memory, and goes nowhere else', async () => {
  const { electron, made, window } = await launch();
  const { webPreferences, icon } = window.options;
  expect(webPreferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegrationInSubFrames: false });
  expect(webPreferences.session).toBe(made.session);
  expect([webPreferences.preload, icon].map(existsSync)).toEqual([true, true]);
  expect(electron.session.fromPartition.mock.calls[0][0]).not.toMatch(/^persist:|^$/);
  expect(window.webContents.setWindowOpenHandler.mock.calls[0][0]({ url: 'https://a.test/' }).action).toBe('deny');

  const navigation = preventable({ url: 'https://a.test/' });
  window.webContents.emit('will-navigate', navigation);
  const download = preventable();
  made.session.emit('will-download', download);
  expect(navigation.preventDefault).toHaveBeenCalled();
  expect(download.preventDefault).toHaveBeenCalled();

  const [[check]] = made.session.setPermissionCheckHandler.mock.calls;
  const [[request]] = made.session.setPermissionRequestHandler.mock.calls;
  for (const [permission, requestingUrl, granted] of [
    ['clipboard-sanitized-write', 'sitefold://app/', true],
    ['clipboard-sanitized-write', 'http://a.localhost/', false],
    ['loopback-network', 'sitefold://app/', true],
    ['loopback-network', 'http://a.localhost/', false],
    ['media', 'sitefold://app/', false],
    ['openExternal', undefined, false],
  ]) {
    expect(check(null, permission, '', { requestingUrl })).toBe(granted);
    expect(await new Promise((answer) => request(null, permission, answer, { requestingUrl }))).toBe(granted);
  }
});

test("the window's files are served with a content policy, and nothing beside them", async () => {
  const { made } = await launch();
  const [[, serveFile]] = made.session.protocol.handle.mock.calls;
  const index = await serveFile({ url: 'sitefold://app/' });
  expect(index.headers.get('content-security-policy')).toContain("default-src 'self'");
  const script = await serveFile({ url: `sitefold://app${/src="(.*?)"/.exec(await index.text())[1]}` });
  expect(script.headers.get('content-type')).toBe('text/javascript');
  for (const path of ['../node/cli.js', '%2e%2e/node/cli.js', '..%2fnode/cli.js', '..\\node\\cli.js']) {
    expect((await serveFile({ url: `sitefold://app/${path}` })).status).toBe(404);
  }
});

test("only the window's own page can call the service", async () => {
  const { handler, ours, call } = await launch();
  expect(await call('environment')).toMatchObject({ host: 'desktop', hasDialogs: true });
  await expect(call('constructor')).rejects.toThrow();
  for (const stranger of [
    { senderFrame: null },
    { senderFrame: { url: 'http://a.localhost/', parent: null } },
    { senderFrame: { url: 'sitefold://app/', parent: ours.senderFrame } },
    { sender: {} },
  ]) {
    expect(() => handler({ ...ours, ...stranger }, 'environment', [])).toThrow('Only the Sitefold window');
  }
});

test('a copy shows in the taskbar, holds off sleep, ends in a notification, and alone can be framed', async () => {
  const { electron, made, home, window, call, copy, settled } = await launch();
  const showsInTaskbar = () => eventually(() => expect(electron.powerSaveBlocker.start).toHaveBeenCalled());
  const site = await serve({ '/': () => showsInTaskbar().then(() => page('Home')) });
  const { id } = await copy(site.url(), {}, { headers: ['X-Key: hunter2'] });
  await settled();
  await eventually(() => expect(made.notifications).toEqual([{ title: 'Site', body: 'Ready to read offline' }]));
  expect(window.setProgressBar).toHaveBeenCalledWith(expect.any(Number), { mode: 'normal' });
  expect(window.setProgressBar).toHaveBeenLastCalledWith(-1);
  expect(electron.powerSaveBlocker.start).toHaveBeenCalledOnce();
  expect(electron.powerSaveBlocker.stop).toHaveBeenCalledExactlyOnceWith(0);
  expect(window.webContents.send).toHaveBeenCalledWith('sitefold:event', expect.objectContaining({ kind: 'copy' }));
  const [secrets] = readdirSync(join(home, 'secrets'));
  expect(readFileSync(join(home, 'secrets', secrets), 'utf8')).not.toContain('hunter2');

  const [[filter]] = made.session.webRequest.onBeforeRequest.mock.calls;
  const passes = (url) => new Promise((answer) => filter({ url }, ({ cancel }) => answer(!cancel)));
  const reader = await call('readerUrl', id);
  expect(await passes(reader)).toBe(true);
  for (const url of [site.url(), reader.replace(/:\d+/, `:${new URL(site.url()).port}`), 'file:///a']) {
    expect(await passes(url)).toBe(false);
  }
});

test("a copy goes through the system's proxy", async () => {
  const proxy = await serve({ '*': page('By proxy') });
  const { electron, copy, settled } = await launch();
  electron.session.defaultSession.resolveProxy.mockResolvedValue(`PROXY ${proxy.host}; DIRECT`);
  await copy('http://site.test/');
  await settled();
  expect(proxy.log.map(({ url }) => url)).toContain('http://site.test/');
});

test('quitting stops a run first, and leaves it resumable', async () => {
  const site = await serve({ '/': page('Home', links('/slow')), '/slow': () => undefined });
  const { electron, home, window, copy, quit } = await launch();
  await copy(site.url());
  await eventually(() => expect(site.requests('/slow')).toHaveLength(1));
  const closing = preventable();
  window.emit('close', closing);
  expect(closing.preventDefault).toHaveBeenCalled();
  await quit();

  const { Store } = await import('../../main/engine/store/store.ts');
  const store = Store.read(join(home, 'site'));
  expect([store.meta.get('outcome').ending, !!store.meta.get('running')]).toEqual(['stopped', false]);
  store.close();
  const last = preventable();
  electron.app.emit('before-quit', last);
  window.emit('close', last);
  expect(last.preventDefault).not.toHaveBeenCalled();
  const stored = JSON.parse(readFileSync(join(home, 'settings.json'), 'utf8'));
  expect(stored.window).toEqual({ x: 40, y: 50, width: 1000, height: 700, maximized: true });
});

test('no site is handed a client certificate', async () => {
  const { electron, window } = await launch();
  const [event, choose] = [preventable(), vi.fn()];
  electron.app.emit('select-client-certificate', event, window.webContents, 'site.test:443', [{}], choose);
  expect(event.preventDefault).toHaveBeenCalled();
  expect(choose.mock.calls).toEqual([[]]);
});

test('the window comes back where it was, unless that screen is gone', async () => {
  const here = await launch({ window: { x: 10, y: 20, width: 950, height: 600, maximized: true } });
  expect(here.window.options).toMatchObject({ x: 10, y: 20, width: 950, height: 600 });
  expect(here.window.maximize).toHaveBeenCalled();
  const gone = await launch({ window: { x: 4000, y: 20, width: 950, height: 600, maximized: false } });
  expect(gone.window.options).not.toHaveProperty('x');
});

test('menus, dialogs, links and the theme reach Electron', async () => {
  const { electron, made, home, window, call } = await launch();
  const items = made.menus[0].flatMap(({ submenu = [] }) => submenu);
  items.find(({ accelerator }) => accelerator === 'CmdOrCtrl+N').click();
  expect(window.webContents.send).toHaveBeenLastCalledWith('sitefold:event', { kind: 'menu', command: 'new-copy' });

  electron.dialog.showOpenDialog.mockResolvedValue({ canceled: false, filePaths: [home] });
  electron.dialog.showSaveDialog.mockResolvedValue({ canceled: true, filePath: '' });
  expect(await call('chooseFolder')).toBe(home);
  expect(electron.dialog.showOpenDialog.mock.calls[0][1].defaultPath).toBeTruthy();
  expect(await call('chooseSavePath', 'a.zip')).toBeNull();

  await call('openExternal', 'https://a.test/');
  await expect(call('openExternal', 'file:///a')).rejects.toThrow();
  expect(electron.shell.openExternal).toHaveBeenCalledExactlyOnceWith('https://a.test/');

  await call('setPreferences', { theme: 'dark' });
  expect(electron.nativeTheme.themeSource).toBe('dark');

  window.isMinimized.mockReturnValue(true);
  electron.app.emit('second-instance');
  expect(window.restore).toHaveBeenCalled();
});

test('the preload needs only `electron`, and hands the page three functions', () => {
  const electron = mockPreloadElectron();
  const require = vi.fn(() => electron);
  runInNewContext(readFileSync('dist/preload/preload.cjs', 'utf8'), { require });
  expect(require.mock.calls).toEqual([['electron']]);
  const [[name, bridge]] = electron.contextBridge.exposeInMainWorld.mock.calls;
  expect([name, ...Object.keys(bridge)]).toEqual(['sitefold', 'call', 'onEvent', 'pathOf']);

  bridge.call('pause', ['id']);
  expect(electron.ipcRenderer.invoke).toHaveBeenCalledWith('sitefold:call', 'pause', ['id']);
  const listener = vi.fn();
  bridge.onEvent(listener);
  electron.ipcRenderer.emit('sitefold:event', { sender: electron.ipcRenderer }, { kind: 'removed' });
  expect(listener.mock.calls).toEqual([[{ kind: 'removed' }]]);
});

test('where a notification fails, the window asks for attention', async () => {
  const { made, window, copy } = await launch();
  made.canNotify = false;
  await copy((await serve({ '/': page('Home') })).url());
  await eventually(() => expect(window.flashFrame).toHaveBeenCalledWith(true));
  window.emit('focus');
  expect(window.flashFrame).toHaveBeenLastCalledWith(false);
});

test.runIf(process.platform === 'linux')('with no keyring, secrets are not said to be encrypted', async () => {
  const { electron, call, copy, settled } = await launch();
  const { id, secrets } = await copy((await serve({ '/': page('Home') })).url(), {}, { headers: ['X-Key: 1'] });
  expect(secrets.isEncrypted).toBe(true);
  await settled();
  electron.safeStorage.encryptStringAsync = async (text) => Buffer.from(`v10${text}`);
  await call('configure', id, {}, { headers: ['X-Other: 2'] });
  expect((await call('listCopies'))[0].secrets).toEqual({ signedIn: false, cookies: 0, headerNames: ['X-Other'] });
});

test('where the bin fails, the copy stays whole, and can be deleted for good', async () => {
  const { electron, home, call, copy, settled } = await launch();
  const { id, folder } = await copy((await serve({ '/': page('Home') })).url());
  await settled();
  writeFileSync(join(folder, 'notes.txt'), 'mine');
  const before = readdirSync(folder);
  electron.shell.trashItem.mockRejectedValue(new Error('Failed to perform delete operation'));
  for (const _ of ['first', 'second']) {
    await expect(call('removeCopy', id, true)).rejects.toThrow('could not be moved to the bin');
    expect(readdirSync(folder)).toEqual(before);
  }
  await settled();
  await call('removeCopy', id, true, true);
  expect([readdirSync(join(home, 'site')), await call('listCopies')]).toEqual([['notes.txt'], []]);
});

test('a copy goes to the bin as one item, and the Save dialog may replace a file', async () => {
  const { electron, home, call, copy, settled } = await launch();
  const { id, folder } = await copy((await serve({ '/': page('Home') })).url());
  await settled();
  const filePath = join(home, 'list.csv');
  writeFileSync(filePath, 'old');
  electron.dialog.showSaveDialog.mockResolvedValue({ canceled: false, filePath });
  await call('saveCsv', id, 'saved', await call('chooseSavePath', 'list.csv'));
  expect(readFileSync(filePath, 'utf8')).toContain('Home');
  electron.shell.trashItem.mockResolvedValue();
  await call('removeCopy', id, true);
  expect(electron.shell.trashItem).toHaveBeenCalledExactlyOnceWith(folder);
});
