import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { launchBrowser } from './browser.ts';

export const CLI = fileURLToPath(new URL('../../dist/node/cli.js', import.meta.url));

/** Runs the built `sitefold ui` until `stop`. */
export async function runUi(home: string, { port = 0, env = {}, cli = CLI } = {}) {
  const child = spawn(process.execPath, [cli, 'ui', '--no-open', ...(port ? ['--port', String(port)] : [])], {
    env: { ...process.env, SITEFOLD_HOME: home, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  const url = /http:\S+/.exec(String(line))?.[0];
  if (!url) throw new Error('"sitefold ui" printed no address. Has "npm run build" been run?');
  return {
    url,
    async stop(signal: NodeJS.Signals = 'SIGINT') {
      child.kill(signal);
      await exited;
    },
  };
}

/** The built app in a real browser. A `home` that is passed in outlives `close`, so it can be opened again. */
export async function openWindow(
  options: { home?: string; width?: number; colorScheme?: 'light' | 'dark'; env?: object; cli?: string } = {},
) {
  const { width = 1200, colorScheme = 'light' } = options;
  const home = options.home ?? mkdtempSync(join(tmpdir(), 'sitefold-home-'));
  const ui = await runUi(home, { env: options.env, cli: options.cli });
  const browser = await launchBrowser().catch(async (error) => {
    await ui.stop();
    throw error;
  });
  const page = await browser.newPage({ viewport: { width, height: 860 }, colorScheme, reducedMotion: 'reduce' });
  await page.goto(ui.url);
  return {
    page,
    home,
    ui,
    async close() {
      await Promise.all([browser.close(), ui.stop()]);
      if (!options.home) rmSync(home, { recursive: true, force: true });
    },
  };
}
