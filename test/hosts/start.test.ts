import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tempDir } from '../support/site.ts';

/** Electron is looked for in a folder of the test's own, where a shell script may play its part. */
function start({ display = ':test', electron = '' }) {
  const home = tempDir();
  if (electron) writeFileSync(join(home, 'electron'), `#!/bin/sh\n${electron}\n`, { mode: 0o755 });
  const env = { ...process.env, SITEFOLD_HOME: home, ELECTRON_OVERRIDE_DIST_PATH: home };
  const child = spawn(process.execPath, ['scripts/start.ts', '--no-open'], {
    env: { ...env, DISPLAY: display, WAYLAND_DISPLAY: '' },
  });
  const run = { output: '', closed: once(child, 'close') };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (run.output += text));
  onTestFinished(async () => {
    child.kill();
    await run.closed;
  });
  return run;
}

test.runIf(process.platform === 'linux').for([
  ['there is no display', { display: '' }],
  ['Electron is not at', {}],
  ['Electron stopped at once (exit status 5)', { electron: 'exit 5' }],
])('npm start says "%s" and serves the app to the browser', async ([why, machine]) => {
  const run = start(machine);
  const url = await vi.waitUntil(() => /http:\S+/.exec(run.output)?.[0], { timeout: 30_000 });
  expect(run.output).toContain(why);
  expect(await (await fetch(url)).text()).toContain('<title>Sitefold</title>');
});

test.runIf(process.platform === 'linux')('npm start serves nothing once the desktop app has run', async () => {
  const run = start({ electron: 'echo "opened $1"' });
  expect(await run.closed).toEqual([0, null]);
  expect(run.output).toBe(`opened ${process.cwd()}/\n`);
});
