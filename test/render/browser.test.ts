import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MessageChannel } from 'node:worker_threads';
import * as fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { hasRoute, liveAddress, routeAddress, withoutRoute } from '../../app/hash-routes.ts';
import { browserOver, serveBrowser } from '../../main/engine/render/bridge.ts';
import { openInstalledBrowser } from '../../main/engine/render/chrome.ts';
import { browserPlaces, findBrowser } from '../../main/engine/render/find-browser.ts';
import { beginSignIn } from '../../main/engine/render/sign-in.ts';
import { page, redirect, serve, tempDir } from '../support/site.ts';
import { headlessBrowser, renderFrom, shell, startRenderer } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

test('browsers are looked for where each system installs them', () => {
  expect(browserPlaces('linux', { PATH: '.:/opt/bin' }, '/home/a')).toContain('/opt/bin/microsoft-edge');
  expect(browserPlaces('linux', { PATH: '.:/opt/bin', SITEFOLD_BROWSER: 'brave' }, '')).toEqual(['/opt/bin/brave']);
  expect(browserPlaces('darwin', {}, '/Users/a')).toContain(
    '/Users/a/Applications/Chromium.app/Contents/MacOS/Chromium',
  );
  expect(browserPlaces('win32', { 'PROGRAMFILES(X86)': 'C:\\P' }, '')).toContain(
    'C:\\P\\Microsoft\\Edge\\Application\\msedge.exe',
  );
  expect(browserPlaces('win32', { SITEFOLD_BROWSER: ' "D:\\My Apps\\chrome.exe"' }, '')).toEqual([
    'D:\\My Apps\\chrome.exe',
  ]);
});

test('a missing browser, and one that does not start, say so', async () => {
  const program = join(tempDir(), 'browser');
  vi.stubEnv('SITEFOLD_BROWSER', program);
  expect((await renderFrom(startRenderer(), {})).result).toBe('no-browser');
  await expect(beginSignIn('http://site.test/', openInstalledBrowser)).rejects.toThrow('Install Google Chrome');
  writeFileSync(program, '#!/bin/sh\necho "libnss3.so: not found" >&2; exit 1', { mode: 0o755 });
  expect((await renderFrom(startRenderer(), {})).failure.detail).toContain('did not start: libnss3.so: not found');
});

test('a lent browser renders, and leaves no profile behind, its own or a dead process’s', async () => {
  const temp = tempDir();
  vi.stubEnv('TMPDIR', temp);
  mkdirSync(join(temp, 'sitefold-browser-99999999-old'));
  const profiles = () => readdirSync(temp).filter((name) => name.startsWith('sitefold-'));
  const { port1, port2 } = new MessageChannel();
  const takeBack = serveBrowser(openInstalledBrowser, port1);
  const renderer = startRenderer({ openBrowser: browserOver(port2) });
  expect((await renderFrom(renderer, { '/': shell('main.append(6 * 7)') })).html).toContain('<main>42');
  expect(profiles()).toEqual([expect.stringContaining(`-${process.pid}-`)]);
  await takeBack();
  await renderer.close();
  expect(profiles()).toEqual([]);
});

test('a sign-in gives cookies and the user agent, even after its window is closed', async () => {
  vi.stubEnv('SITEFOLD_BROWSER', headlessBrowser());
  const site = await serve({ '/': redirect('/home', { 'set-cookie': 'session=7; HttpOnly' }), '/home': page('Home') });
  let closeWindow = async () => {};
  const signIn = await beginSignIn(site.url(), async (purpose) => {
    const port = await openInstalledBrowser(purpose);
    const openTab = async (url) => {
      const tab = await port.openTab(url);
      closeWindow = () => port.closeTab(tab);
      return tab;
    };
    return { ...port, openTab };
  });
  await vi.waitFor(() => expect(site.requests('/home')).toHaveLength(1), 20_000);
  await closeWindow();
  await signIn.closed;
  expect(await signIn.finish()).toMatchObject({
    cookies: [{ name: 'session', value: '7', domain: '127.0.0.1', httpOnly: true }],
    userAgent: site.log[0].headers['user-agent'],
  });
});

test('every hash route has an address that leads back to it', async () => {
  const documents = fc.constantFrom('http://a.test/', 'http://a.test/x.html?b=1');
  const routes = fc.tuple(
    fc.constantFrom('/a', '!a'),
    fc.string({ unit: 'grapheme' }).map((text) => text.replaceAll('#', '')),
  );
  const leadsBack = (document, route) => {
    const live = new URL(`${document}#${route.join('')}`).href;
    const address = routeAddress(live);
    expect([new URL(address).href, hasRoute(address), withoutRoute(address), liveAddress(address)]).toEqual([
      address,
      true,
      document,
      live,
    ]);
  };
  await fc.assert(fc.property(documents, routes, leadsBack), { seed: 1 });
  expect(['#/', '#!/', '#top', '#!'].map((hash) => routeAddress(`http://a.test/${hash}`))).toEqual([
    'http://a.test/',
    'http://a.test/',
    undefined,
    undefined,
  ]);
});

test("the browser is kept from starting itself anew, and signs in through the copy's proxy", async () => {
  const proxy = await serve({ '*': page('By proxy') });
  const [program, flags] = ['browser', 'flags'].map((name) => join(tempDir(), name));
  writeFileSync(program, `#!/bin/sh\necho "$@" >"${flags}"\nexec "${findBrowser()}" --headless "$@"\n`, {
    mode: 0o755,
  });
  vi.stubEnv('SITEFOLD_BROWSER', program);
  const signIn = await beginSignIn('http://site.test/', openInstalledBrowser, { proxy: proxy.url(), trustedHosts: [] });
  await vi.waitFor(() => expect(proxy.log.map(({ url }) => url)).toContain('http://site.test/'), 30_000);
  await signIn.cancel();
  expect(readFileSync(flags, 'utf8')).toContain('--edge-skip-compat-layer-relaunch --do-not-de-elevate');
});
