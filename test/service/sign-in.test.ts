import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { findBrowser } from '../../main/engine/render/find-browser.ts';
import { filesHolding, terminal } from '../support/cli.ts';
import { openService } from '../support/service.ts';
import { links, page, redirect, serve, tempDir } from '../support/site.ts';

/** The installed browser, with no need of a display. */
function headless() {
  const path = join(tempDir(), 'browser');
  writeFileSync(path, `#!/bin/sh\nexec "${findBrowser()}" --headless "$@"\n`, { mode: 0o755 });
  return { SITEFOLD_BROWSER: path };
}

/** Opening /enter stands for typing a password. The first session ends after `views` pages. */
async function membersSite(views) {
  let sessions = 0;
  const member = (reply) => (request) =>
    request.headers.cookie === `session=token-${sessions}` && (sessions > 1 || views-- > 0)
      ? reply
      : redirect('/login');
  const paths = ['/1', '/2', '/3', '/4', '/5', '/6', '/7', '/8'];
  const site = await serve({
    '/': member(page('home', links(...paths))),
    ...Object.fromEntries(paths.map((path) => [path, member(page(path))])),
    '/login': page('Sign in', '<form method="post"><input name="user"><input type="password" name="word"></form>'),
    '/enter': () => redirect('/welcome', { 'set-cookie': `session=token-${++sessions}; HttpOnly` }),
    '/welcome': page('Welcome'),
  });
  const entered = (times) => vi.waitFor(() => expect(site.requests('/welcome')).toHaveLength(times), 30_000);
  return { site, entered };
}

const onPosix = test.skipIf(process.platform === 'win32' || !findBrowser());

onPosix('a ticket starts a copy signed in, and another answers the signed-out card', async () => {
  const { site, entered } = await membersSite(3);
  const { api, create, until, events, home } = await openService(tempDir(), headless());
  const first = await api.signIn(site.url('/enter'));
  await entered(1);
  const { id, folder } = await create(site, { connections: 1 }, { signIn: first });
  await until(id, {
    secrets: { signedIn: true },
    progress: { pausedBy: 'signed-out', cards: [{ kind: 'signed-out' }] },
  });

  const second = await api.signIn(site.url('/enter'));
  await entered(2);
  await api.finishSignIn(second, id);
  await until(id, { status: 'idle', counts: { pages: 9 }, outcome: { ending: 'ready' } });
  expect([...filesHolding(folder, 'token-'), ...filesHolding(join(folder, site.folder), 'password')]).toEqual([]);
  expect(JSON.stringify(events)).not.toContain('token-');

  await api.forgetSignIn(id);
  await until(id, { secrets: { signedIn: false, cookies: 0 } });
  expect(filesHolding(home, 'token-')).toEqual([]);
});

onPosix('the terminal stops when it is signed out, and login continues the copy', async () => {
  const { site, entered } = await membersSite(3);
  const user = terminal(headless());
  writeFileSync(join(user.cwd, 'cookies.txt'), '127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\ttoken-1\n');
  await fetch(site.url('/enter'), { redirect: 'manual' });
  const stopped = await user.run('copy', site.url(), '--out', 'copy', '--cookies', 'cookies.txt', '--connections', '1');
  expect(stopped.status).toBe(1);
  expect(stopped.stdout).toContain(`sitefold login ${site.url()} --out copy`);

  const { child, ended } = user.start('login', site.url('/enter'), '--out', 'copy');
  await entered(1);
  child.stdin.write('\n');
  expect(await ended).toMatchObject({ status: 0, stdout: expect.stringContaining('9 pages') });
});
