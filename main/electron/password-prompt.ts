import { BrowserWindow, type WebPreferences } from 'electron';
import { escapeUTF8 as escapeHtml } from 'entities/escape';

/** The form goes here, and is stopped before any request is made. The name can never resolve. */
const ANSWER = 'https://answer.invalid/';

const formFor = (asker: string): string => `<!doctype html><html lang="en"><meta charset="utf-8"><title>Sign in</title>
<meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>:root { color-scheme: light dark; font: 14px/1.4 system-ui, sans-serif } form { display: grid; gap: 12px; margin: 20px }
label { display: grid; gap: 4px } p { margin: 0; overflow-wrap: anywhere } input, button { padding: 6px 12px; font: inherit }</style>
<form action="${ANSWER}"><p>${escapeHtml(asker)} asks for a user name and a password.</p>
<label>User name <input name="user" autofocus></label>
<label>Password <input name="password" type="password"></label>
<div><button>Sign in</button> <button name="cancel">Cancel</button></div></form>`;

/** The prompt that a browser shows for HTTP authentication, which Electron lacks. Gives `user:password`. */
export function askForPassword(
  parent: BrowserWindow,
  asker: string,
  webPreferences: WebPreferences,
): Promise<string | undefined> {
  const { promise, resolve } = Promise.withResolvers<string | undefined>();
  const size = { width: 420, height: 300, resizable: false };
  const prompt = new BrowserWindow({ ...size, parent, modal: true, autoHideMenuBar: true, webPreferences });
  prompt.once('closed', () => resolve(undefined));
  prompt.webContents.on('will-navigate', (event) => {
    event.preventDefault();
    if (!event.url.startsWith(ANSWER)) return;
    const form = new URL(event.url).searchParams;
    resolve(form.has('cancel') ? undefined : `${form.get('user')}:${form.get('password')}`);
    setImmediate(() => prompt.isDestroyed() || prompt.destroy());
  });
  prompt.loadURL(`data:text/html,${encodeURIComponent(formFor(asker))}`).catch(() => resolve(undefined));
  return promise;
}
