import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loginOf } from '../../main/engine/fetch/secrets.ts';
import { setUp, signInRoute } from '../../main/service/setup.ts';
import { filesHolding, terminal } from '../support/cli.ts';
import { headless, membersSite, onPosix } from '../support/members.ts';
import { openService } from '../support/service.ts';
import { tempDir } from '../support/site.ts';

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

test("passwords typed into the sign-in window's prompts become the copy's own", async () => {
  const signIn = { cookies: [], userAgent: 'A', credentials: { 'https://a.test': 'bob:pw' }, proxyLogin: 'ann:p@:w' };
  const setup = await setUp({ settings: { startUrls: ['a.test'], proxy: 'proxy.test:3128' }, signIn, names: 'label' });
  expect(setup.secrets.credentials).toEqual(signIn.credentials);
  expect(loginOf(new URL(signInRoute(setup).proxy))).toBe('ann:p@:w');
});
