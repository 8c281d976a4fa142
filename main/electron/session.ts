import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { protocol, type Session, session } from 'electron';
import mime from 'mime/lite';
import { isReaderUrl } from '../service/reader/origins.ts';
import { WINDOW_FOLDER, WINDOW_HEADERS } from '../service/window-files.ts';
import { cutOff } from './cut-off.ts';

const SCHEME = 'sitefold';
export const WINDOW_URL = `${SCHEME}://app/`;

/** Chromium may ask before it lets the window frame a reader, which is on loopback. It has had two names for that. */
const WINDOW_PERMISSIONS = ['clipboard-sanitized-write', 'loopback-network', 'local-network-access'];

export const isWindowUrl = (url: string): boolean => url.startsWith(WINDOW_URL);

/** Must be called once, before the app is ready. */
export function registerWindowScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

async function serveWindow({ url }: Request): Promise<Response> {
  // The path is left encoded and has no dot segments, so it cannot leave the folder.
  const file = new URL(url).pathname.slice(1) || 'index.html';
  const body = await readFile(join(WINDOW_FOLDER, file)).catch(() => undefined);
  if (!body) return new Response(null, { status: 404 });
  return new Response(body, { headers: { ...WINDOW_HEADERS, 'content-type': mime.getType(file) ?? 'text/plain' } });
}

/** The window shows copied pages in a frame, so its whole session is kept in memory and off the network. */
export async function windowSession(): Promise<Session> {
  const own = session.fromPartition('window');
  own.protocol.handle(SCHEME, serveWindow);
  own.setSpellCheckerEnabled(false);
  own.on('will-download', (event) => event.preventDefault());

  const permits = (permission: string, url = '') => WINDOW_PERMISSIONS.includes(permission) && isWindowUrl(url);
  own.setPermissionCheckHandler((_contents, permission, _origin, { requestingUrl }) =>
    permits(permission, requestingUrl),
  );
  own.setPermissionRequestHandler((_contents, permission, answer, { requestingUrl }) =>
    answer(permits(permission, requestingUrl)),
  );

  own.webRequest.onBeforeRequest(({ url }, answer) =>
    answer({ cancel: !(isWindowUrl(url) || isReaderUrl(url) || /^(?:blob|data|devtools):/.test(url)) }),
  );
  await cutOff(own, ['*.localhost']);
  return own;
}
