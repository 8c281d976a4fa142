import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { app, dialog, Menu } from 'electron';
import { sitefoldHome } from '../service/home.ts';
import { createService } from '../service/service.ts';
import { showActivity } from './activity.ts';
import { connectWindow } from './ipc.ts';
import { applicationMenu } from './menu.ts';
import { electronPlatform, openSettings } from './platform.ts';
import { registerWindowScheme, WINDOW_URL, windowSession } from './session.ts';
import { createWindow, reveal } from './window.ts';

/** `appId` in electron-builder.yml. Windows shows notifications only under the installed app's id. */
const APP_ID = 'app.sitefold.Sitefold';

async function launch(): Promise<void> {
  const conf = openSettings();
  const window = createWindow(await windowSession(), conf);
  const service = createService(electronPlatform(window, conf));
  const tell = connectWindow(window, service);
  service.subscribe(showActivity(window, service.api));
  Menu.setApplicationMenu(
    applicationMenu((command) => {
      reveal(window);
      tell({ kind: 'menu', command });
    }),
  );
  app.on('second-instance', () => reveal(window));
  app.on('activate', () => reveal(window));
  // Otherwise any site that asks is handed the first certificate in the person's store.
  app.on('select-client-certificate', (event, _contents, _url, _certificates, choose) => {
    event.preventDefault();
    choose();
  });

  // Quitting waits for the runs to stop: ending the process under a worker that is in SQLite aborts it.
  let stopped = false;
  app.once('before-quit', async () => {
    window.hide();
    await service.close().catch(console.error);
    stopped = true;
    // Electron ignores a quit that is asked for while it is still handling the last one.
    setImmediate(() => app.quit());
  });
  app.on('before-quit', (event) => {
    if (!stopped) event.preventDefault();
  });
  // `window-all-closed` would not do, since a hidden rendering window holds it off. On macOS copies go on.
  window.on('close', (event) => {
    if (stopped) return;
    event.preventDefault();
    if (process.platform === 'darwin') app.hide();
    else app.quit();
  });

  // A reload or a quit during the first load rejects it, and is no fault.
  await window.loadURL(WINDOW_URL).catch(console.error);
}

function giveUp(error: unknown): void {
  dialog.showErrorBox('Sitefold cannot start', error instanceof Error ? error.message : String(error));
  app.exit(1);
}

// Otherwise Electron's fs takes a copied *.asar file for a folder. Worker threads go by the variable.
process.noAsar = true;
process.env.ELECTRON_NO_ASAR = '1';

// The single-instance lock is in this folder, so each SITEFOLD_HOME has an instance of its own.
const profile = join(sitefoldHome(), 'desktop');
mkdirSync(profile, { recursive: true });
app.setPath('userData', profile);

if (app.requestSingleInstanceLock()) {
  if (process.platform === 'win32') app.setAppUserModelId(APP_ID);
  registerWindowScheme();
  // Not awaited: `ready` comes only after this module has finished loading.
  app.whenReady().then(launch).catch(giveUp);
} else {
  app.quit();
}
