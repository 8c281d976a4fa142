/** Stands in for `electron`. It is type-checked, so every member here exists in electron.d.ts with this signature. */
import { EventEmitter } from 'node:events';
import { type Mock, vi } from 'vitest';

// biome-ignore lint/suspicious/noExplicitAny: vitest's own constraint on a mocked function
type Procedure = (...args: any[]) => any;
type Methods<Real> = { [Name in keyof Real]: Real[Name] extends Procedure ? Name : never }[keyof Real];
type Spies<Real, Name extends keyof Real> = { [Key in Name]: Mock<Extract<Real[Key], Procedure>> };

/** An emitter with spies for the `silent` methods, and the members in `given`. */
const fake =
  <Real>() =>
  <Name extends Methods<Real>, Given extends Partial<Real>>(silent: Name[], given: Given) =>
    Object.assign(
      new EventEmitter(),
      Object.fromEntries(silent.map((name) => [name, vi.fn()])) as Spies<Real, Name>,
      given,
    );

function fakeSession() {
  const own = fake<Electron.Session>()(
    ['setSpellCheckerEnabled', 'setPermissionCheckHandler', 'setPermissionRequestHandler', 'setProxy', 'resolveProxy'],
    {},
  );
  return Object.assign(own, {
    protocol: fake<Electron.Protocol>()(['handle'], {}),
    webRequest: fake<Electron.WebRequest>()(['onBeforeRequest'], {}),
  });
}

function fakeWindow(options: Electron.BrowserWindowConstructorOptions) {
  let isVisible = false;
  const window = fake<Electron.BrowserWindow>()(
    ['maximize', 'restore', 'setProgressBar', 'isDestroyed', 'isFocused', 'isMinimized', 'flashFrame'],
    {
      loadURL: vi.fn<Electron.BrowserWindow['loadURL']>(async () => {}),
      show: vi.fn(() => {
        isVisible = true;
      }),
      hide: vi.fn(() => {
        isVisible = false;
      }),
      isVisible: () => isVisible,
      isMaximized: () => isVisible,
      getNormalBounds: () => ({ x: 40, y: 50, width: 1000, height: 700 }),
    },
  );
  const webContents = fake<Electron.WebContents>()(
    ['send', 'reload', 'isDestroyed', 'setWindowOpenHandler', 'setWebRTCIPHandlingPolicy'],
    {},
  );
  return Object.assign(window, { options, webContents });
}

export function mockElectron({ isFirstInstance = true } = {}) {
  const made = {
    windows: [] as ReturnType<typeof fakeWindow>[],
    notifications: [] as Electron.NotificationConstructorOptions[],
    menus: [] as Electron.MenuItemConstructorOptions[][],
    canNotify: true,
    session: fakeSession(),
    becomeReady: () => {},
  };
  const ready = new Promise<void>((resolve) => {
    made.becomeReady = resolve;
  });
  const workArea = { x: 0, y: 0, width: 1920, height: 1080 };

  const electron = {
    app: fake<Electron.App>()(['quit', 'exit', 'hide', 'setPath', 'setAppUserModelId', 'setAboutPanelOptions'], {
      name: 'Sitefold',
      isPackaged: true,
      getPath: () => '',
      getVersion: () => '1.0.0',
      whenReady: () => ready,
      requestSingleInstanceLock: () => isFirstInstance,
    }),
    // biome-ignore lint/complexity/useArrowFunction: it is called with `new`
    BrowserWindow: function (options: Electron.BrowserWindowConstructorOptions) {
      return made.windows[made.windows.push(fakeWindow(options)) - 1];
    },
    Notification: class extends EventEmitter implements Pick<Electron.Notification, 'show'> {
      static isSupported = () => true;
      constructor(readonly options: Electron.NotificationConstructorOptions) {
        super();
      }
      show = () => void (made.canNotify ? made.notifications.push(this.options) : this.emit('failed', {}, 'unsigned'));
    },
    Menu: fake<typeof Electron.Menu>()(['setApplicationMenu'], {
      buildFromTemplate(template) {
        made.menus.push(template as Electron.MenuItemConstructorOptions[]);
        return fake<Electron.Menu>()(['popup'], {}) as unknown as Electron.Menu;
      },
    }),
    dialog: fake<Electron.Dialog>()(['showErrorBox', 'showOpenDialog', 'showSaveDialog'], {}),
    ipcMain: fake<Electron.IpcMain>()(['handle'], {}),
    nativeTheme: fake<Electron.NativeTheme>()([], { themeSource: 'system', shouldUseDarkColors: false }),
    powerSaveBlocker: fake<Electron.PowerSaveBlocker>()(['stop'], { start: vi.fn(() => 0) }),
    protocol: fake<Electron.Protocol>()(['registerSchemesAsPrivileged'], {}),
    safeStorage: fake<Electron.SafeStorage>()([], {
      isAsyncEncryptionAvailable: async () => true,
      encryptStringAsync: async (text) => Buffer.from(text).reverse(),
      decryptStringAsync: async (bytes) => ({ result: String(Buffer.from(bytes).reverse()), shouldReEncrypt: false }),
    }),
    screen: fake<Electron.Screen>()([], { getDisplayMatching: () => ({ workArea }) as Electron.Display }),
    session: { defaultSession: fakeSession(), fromPartition: vi.fn((_partition: string) => made.session) },
    shell: fake<Electron.Shell>()(['openExternal', 'showItemInFolder', 'trashItem'], {}),
  };
  electron.session.defaultSession.resolveProxy.mockResolvedValue('DIRECT');
  return { electron, made };
}

export const mockPreloadElectron = () => ({
  contextBridge: fake<Electron.ContextBridge>()(['exposeInMainWorld'], {}),
  ipcRenderer: fake<Electron.IpcRenderer>()(['invoke'], {}),
});
