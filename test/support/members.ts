import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { findBrowser } from '../../main/engine/render/find-browser.ts';
import { links, page, redirect, serve, tempDir } from './site.ts';

/** The installed browser, with no need of a display. */
export function headless() {
  const path = join(tempDir(), 'browser');
  writeFileSync(path, `#!/bin/sh\nexec "${findBrowser()}" --headless "$@"\n`, { mode: 0o755 });
  return { SITEFOLD_BROWSER: path };
}

/** Opening /enter stands for typing a password. The first session ends after `views` pages. */
export async function membersSite(views, onForm = '') {
  let sessions = 0;
  const member = (reply) => (request) =>
    request.headers.cookie === `session=token-${sessions}` && (sessions > 1 || views-- > 0)
      ? reply
      : redirect('/login');
  const paths = ['/1', '/2', '/3', '/4', '/5', '/6', '/7', '/8'];
  const site = await serve({
    '/': member(page('home', links(...paths))),
    ...Object.fromEntries(paths.map((path) => [path, member(page(path))])),
    '/login': page(
      'Sign in',
      `<form method="post"><input name="user"><input type="password" name="word"></form>${onForm}`,
    ),
    '/enter': () => redirect('/welcome', { 'set-cookie': `session=token-${++sessions}; HttpOnly` }),
    '/welcome': page('Welcome'),
  });
  const entered = (times) => vi.waitFor(() => expect(site.requests('/welcome')).toHaveLength(times), 30_000);
  return { site, entered };
}

export const onPosix = test.skipIf(process.platform === 'win32' || !findBrowser());
