import { fileURLToPath } from 'node:url';
import { app, BrowserWindow, Menu, nativeTheme, type Session, screen, type WebContents } from 'electron';
import type { Platform, Stored } from '../service/platform.ts';
import { isWindowUrl } from './session.ts';

const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const FIRST_SIZE = { width: 1200, height: 820 };

/** Drops a position that is on no screen any more. */
function placement(saved: Stored['window']): Partial<Electron.Rectangle> {
  if (!saved) return FIRST_SIZE;
  const { x, y, width, height } = saved;
  if (x === undefined || y === undefined) return { width, height };
  const area = screen.getDisplayMatching({ x, y, width, height }).workArea;
  const titleBarShows = x + width > area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
  return titleBarShows ? { x, y, width, height } : { width, height };
}

function confine(contents: WebContents): void {
  contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp');
  contents.on('will-navigate', (event) => {
    if (!isWindowUrl(event.url)) event.preventDefault();
  });
  contents.on('will-prevent-unload', (event) => event.preventDefault());
}

function offerEditMenu(window: BrowserWindow): void {
  window.webContents.on('context-menu', (_event, { isEditable, selectionText }) => {
    if (!isEditable && !selectionText) return;
    const roles = isEditable ? (['cut', 'copy', 'paste', 'selectAll'] as const) : (['copy'] as const);
    Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup({ window });
  });
}

/** The one window, where it was last time. It shows itself once it has something to show. */
export function createWindow(session: Session, conf: Platform['conf']): BrowserWindow {
  const followTheme = () => {
    nativeTheme.themeSource = conf.get('preferences')?.theme ?? 'system';
  };
  followTheme();
  conf.onDidChange('preferences', followTheme);

  const saved = conf.get('window');
  const window = new BrowserWindow({
    ...placement(saved),
    minWidth: 900,
    minHeight: 560,
    show: false,
    title: 'Sitefold',
    icon: beside('../../assets/icons/512x512.png'),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#121717' : '#f6f7f7',
    webPreferences: {
      session,
      preload: beside('../preload/preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      // Which also keeps the preload out of the reader's frame.
      nodeIntegrationInSubFrames: false,
      spellcheck: false,
    },
  });
  confine(window.webContents);
  offerEditMenu(window);

  // On Wayland a hidden window may never draw, and so never be ready to show.
  void new Promise<void>((resolve) => {
    window.once('ready-to-show', resolve);
    window.webContents.once('did-stop-loading', resolve);
  }).then(() => {
    if (saved?.maximized) window.maximize();
    window.show();
  });
  // Quitting hides the window before it closes, and a hidden window may not know that it was maximized.
  const remember = () => {
    if (window.isVisible()) conf.set('window', { ...window.getNormalBounds(), maximized: window.isMaximized() });
  };
  window.on('close', remember);
  app.once('before-quit', remember);
  // The copies live in the service, so a crashed page loses nothing.
  window.webContents.on('render-process-gone', (_event, { reason }) => {
    if (reason === 'crashed' || reason === 'oom') setImmediate(() => window.webContents.reload());
  });
  return window;
}

export function reveal(window: BrowserWindow): void {
  if (window.isDestroyed()) return;
  if (window.isMinimized()) window.restore();
  window.show();
}
