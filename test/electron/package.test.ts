import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { getConfig, validateConfiguration } from 'app-builder-lib/out/util/config/config.js';
import { DebugLogger } from 'builder-util';
import { build, Platform } from 'electron-builder';
import { expect, test } from 'vitest';
import { tempDir } from '../support/site.ts';

test('electron-builder.yml fits the schema, and names icons that exist', async () => {
  const config = await getConfig(process.cwd(), null, null);
  await validateConfiguration(config, new DebugLogger(false));
  await expect(
    validateConfiguration({ ...config, electronFuses: { runAsNod: false } }, new DebugLogger(false)),
  ).rejects.toThrow();
  for (const system of ['win', 'mac', 'linux']) expect(existsSync(config[system].icon)).toBe(true);
});

test('the engine runs from the files that electron-builder packs', { timeout: 180_000 }, async () => {
  // An empty file takes the place of Electron, so there is nothing to download and no fuse to set.
  const work = tempDir();
  const electronDist = join(work, 'electron');
  mkdirSync(electronDist);
  writeFileSync(join(electronDist, 'electron'), '');
  await build({
    targets: Platform.LINUX.createTarget('dir'),
    config: { electronDist, electronFuses: null, directories: { output: join(work, 'out') } },
  });
  const unpacked = readdirSync(join(work, 'out')).find((name) => name.endsWith('-unpacked'));
  const app = join(work, 'out', unpacked, 'resources', 'app');
  expect(readdirSync(app).sort()).toEqual(['LICENSE', 'assets', 'dist', 'node_modules', 'package.json']);
  for (const file of ['dist/window/index.html', 'dist/preload/preload.cjs', 'node_modules/electron-store/index.js']) {
    expect(existsSync(join(app, file)), file).toBe(true);
  }

  const sitefold = (...args) =>
    promisify(execFile)(process.execPath, [join(app, 'dist/node/cli.js'), ...args], {
      cwd: work,
      env: { ...process.env, SITEFOLD_HOME: join(work, 'home') },
    });
  await sitefold('demo', '--out', 'demo');
  await sitefold('export', 'demo', '--to', 'demo.zip');
  expect(JSON.parse((await sitefold('report', 'demo', '--json')).stdout).files.length).toBeGreaterThan(5);
});
