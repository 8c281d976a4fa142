import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { launchBrowser } from '../support/browser.ts';
import { rawRequest } from '../support/raw-request.ts';
import { tempDir } from '../support/site.ts';
import { runUi } from '../support/window.ts';

async function start(home = tempDir(), options = {}) {
  const ui = await runUi(home, options);
  onTestFinished(() => ui.stop());
  return ui;
}

async function connect(url, { token = new URL(url).searchParams.get('token'), ...options } = {}) {
  const { host, origin } = new URL(url);
  const socket = new WebSocket(`ws://${host}/api?token=${token}`, { origin, ...options });
  await once(socket, 'open');
  return socket;
}

test('the API needs the token, its own Origin and its own Host', async () => {
  const { url } = await start();
  const { port } = new URL(url);
  for (const wrong of [
    { token: '' },
    { token: 'x'.repeat(32) },
    { origin: undefined },
    { origin: 'null' },
    { origin: `http://copy.localhost:${port}` },
    { origin: `http://other.test:${port}`, headers: { host: `other.test:${port}` } },
  ]) {
    await expect(connect(url, wrong)).rejects.toThrow('403');
  }

  const socket = await connect(url);
  socket.send(JSON.stringify({ id: 1, method: 'listCopies', args: [] }));
  expect(JSON.parse((await once(socket, 'message'))[0])).toEqual({ id: 1, answer: { value: [] } });
  socket.send('null');
  expect((await once(socket, 'close'))[0]).toBe(1003);

  const index = await rawRequest(url, '/');
  expect(index.headers['content-security-policy']).toContain("frame-ancestors 'none'");
  expect(index.headers).not.toHaveProperty('set-cookie');
  expect(index.text).not.toContain(new URL(url).searchParams.get('token'));
  expect((await rawRequest(url, '/', { host: `other.test:${port}` })).status).toBe(403);
  expect((await rawRequest(url, '/..%2fnode/cli.js')).status).toBe(403);
});

test('the window hides the token, survives a reload, and reconnects', async () => {
  const home = tempDir();
  const env = { SITEFOLD_UI_TOKEN: 'the-same-after-a-restart' };
  const ui = await start(home, { env });
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const welcome = page.getByRole('button', { name: 'Try the demo site' });
  const lost = page.getByText('lost touch');

  await page.goto(ui.url);
  await welcome.waitFor();
  expect(page.url()).not.toContain('token');
  await page.reload();
  await welcome.waitFor();
  expect(await page.context().cookies()).toEqual([]);

  await ui.stop();
  await lost.waitFor();
  await start(home, { env, port: Number(new URL(ui.url).port) });
  await lost.waitFor({ state: 'hidden' });
});
