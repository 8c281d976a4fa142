// `npm run test:electron`: the real desktop app, on a machine that has Electron's binary and a display.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'node:test';
import electron from 'electron';
import { _electron } from 'playwright-core';

test('the desktop app copies the demo site, reads and searches it, and quits', {
  timeout: 180_000,
}, async (context) => {
  const home = mkdtempSync(join(tmpdir(), 'sitefold-smoke-'));
  const { ELECTRON_RUN_AS_NODE: _setBySomeEditors, ...env } = process.env;
  const app = await _electron.launch({
    // Under plain Node the package gives the program's path.
    executablePath: String(electron),
    args: ['.'],
    env: { ...(env as Record<string, string>), SITEFOLD_HOME: home },
    chromiumSandbox: true,
  });
  const child = app.process();
  context.after(() => {
    child.kill();
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  });

  const window = await app.firstWindow();
  await window.getByRole('button', { name: 'Try the demo site' }).click();
  await window
    .getByText(/^Ready/)
    .first()
    .waitFor({ timeout: 60_000 });
  assert.equal(await window.evaluate(() => typeof require), 'undefined');

  await window.getByRole('button', { name: /^Read/ }).first().click();
  const heading = window.frameLocator('[title=Reader]').frameLocator('iframe').locator('h1').first();
  assert.equal(await heading.evaluate(() => 'sitefold' in globalThis), false);
  assert.match(await window.getByLabel('Original address').inputValue(), /^http:/);

  // The index needs FTS5 in the SQLite that Electron's Node was built with.
  await window.keyboard.press('Control+k');
  await window.keyboard.type('Orion');
  await window.getByLabel('Search results').getByRole('button', { name: /Orion/ }).first().waitFor();

  await app.close();
  assert.equal(child.exitCode, 0);
});
