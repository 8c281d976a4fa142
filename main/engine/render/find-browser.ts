import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { posix, win32 } from 'node:path';

const COMMANDS = [
  'google-chrome-stable',
  'google-chrome',
  'chromium',
  'chromium-browser',
  'microsoft-edge-stable',
  'microsoft-edge',
];
const LINUX_FOLDERS = ['/usr/bin', '/usr/local/bin', '/snap/bin'];
const MAC_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge'];
const WINDOWS_PROGRAMS = [
  'Google\\Chrome\\Application\\chrome.exe',
  'Chromium\\Application\\chrome.exe',
  'Microsoft\\Edge\\Application\\msedge.exe',
];

/** Where a browser may be, best first. SITEFOLD_BROWSER, a path or a command, replaces the list. */
export function browserPlaces(platform: NodeJS.Platform, env: NodeJS.ProcessEnv, home: string): string[] {
  const path = platform === 'win32' ? win32 : posix;
  // A relative entry would run a program from whichever folder Sitefold was started in.
  const searched = (env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const within = (folders: (string | undefined)[], names: string[]): string[] =>
    names.flatMap((name) => folders.flatMap((folder) => (folder ? [path.join(folder, name)] : [])));

  const chosen = env.SITEFOLD_BROWSER?.trim().replace(/^"(.*)"$/, '$1');
  if (chosen && path.basename(chosen) !== chosen) return [chosen];
  if (chosen) return within(searched, platform === 'win32' ? [chosen, `${chosen}.exe`] : [chosen]);
  if (platform === 'win32') {
    return within([env.LOCALAPPDATA, env.PROGRAMFILES, env['PROGRAMFILES(X86)']], WINDOWS_PROGRAMS);
  }
  if (platform === 'darwin') {
    const programs = MAC_APPS.map((app) => `${app}.app/Contents/MacOS/${app}`);
    return within(['/Applications', path.join(home, 'Applications')], programs);
  }
  return within([...searched, ...LINUX_FOLDERS], COMMANDS);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The installed Chrome, Chromium or Edge. */
export function findBrowser(): string | undefined {
  return browserPlaces(process.platform, process.env, homedir()).find(isProgram);
}
