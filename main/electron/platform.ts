import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { type BrowserWindow, dialog, safeStorage, session, shell } from 'electron';
import ElectronStore from 'electron-store';
import { Refusal } from '../../app/errors.ts';
import { sitefoldHome } from '../service/home.ts';
import type { Platform, Stored } from '../service/platform.ts';
import { openElectronBrowser } from './browser.ts';

const PROXY_SCHEMES: Record<string, string> = { PROXY: 'http', HTTPS: 'https', SOCKS: 'socks4', SOCKS5: 'socks5' };

/** The file that the terminal and `sitefold ui` use too. */
export const openSettings = (): Platform['conf'] =>
  new ElectronStore<Stored>({ cwd: sitefoldHome(), name: 'settings', clearInvalidConfig: true });

/**
 * Where no keyring answers, Linux falls back on a key that everyone knows, whatever backend it has selected.
 * Only the mark on the result tells.
 */
const isUnprotected = (bytes: Buffer): boolean =>
  process.platform === 'linux' && bytes.toString('latin1', 0, 3) === 'v10';

const systemCipher: Platform['cipher'] = {
  async encrypt(text) {
    if (!(await safeStorage.isAsyncEncryptionAvailable())) return undefined;
    const bytes = await safeStorage.encryptStringAsync(text);
    return isUnprotected(bytes) ? undefined : bytes;
  },
  decrypt: async (bytes) => (await safeStorage.decryptStringAsync(bytes)).result,
};

/** Chromium answers as a PAC script does, best first: `PROXY host:8080; DIRECT`. */
async function systemProxy(url: string): Promise<string | undefined> {
  const [kind = '', host] = (await session.defaultSession.resolveProxy(url)).split(/[ ;]+/);
  const scheme = PROXY_SCHEMES[kind];
  return scheme && `${scheme}://${host}`;
}

export function electronPlatform(window: BrowserWindow, conf: Platform['conf']): Platform {
  return {
    host: 'desktop',
    conf,
    cipher: systemCipher,
    dialogs: {
      async chooseFolder(defaultPath) {
        const properties = ['openDirectory' as const, 'createDirectory' as const];
        return (await dialog.showOpenDialog(window, { defaultPath, properties })).filePaths[0] ?? null;
      },
      async chooseFile() {
        const options = { defaultPath: homedir(), properties: ['openFile' as const] };
        return (await dialog.showOpenDialog(window, options)).filePaths[0] ?? null;
      },
      chooseSavePath: async (defaultPath) => (await dialog.showSaveDialog(window, { defaultPath })).filePath || null,
    },
    // Shown, not opened: macOS would run a folder that is named like an app.
    showInFolder: async (folder) => shell.showItemInFolder(resolve(folder)),
    async openExternal(url) {
      if (!/^https?:\/\//i.test(url)) throw new Refusal('bad-input', 'Only web addresses can be opened.');
      await shell.openExternal(url);
    },
    trash: (folder) => shell.trashItem(resolve(folder)),
    systemProxy,
    openBrowser: openElectronBrowser,
  };
}
