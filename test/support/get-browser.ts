import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { findBrowser } from '../../main/engine/render/find-browser.ts';

const run = (program: string, ...args: string[]) =>
  execFileSync(program, args, { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });

/** Ubuntu's package of the same name only points at a snap. */
const isDebian = () => existsSync('/etc/debian_version') && !existsSync('/etc/lsb-release');

/** Runs once before the tests, and makes sure that `findBrowser` has something to find. */
export default async function getBrowser() {
  if (findBrowser()) return;
  if (process.env.SITEFOLD_BROWSER)
    throw new Error(`SITEFOLD_BROWSER names no program: ${process.env.SITEFOLD_BROWSER}`);

  if (process.getuid?.() === 0 && isDebian()) {
    console.log("No Chrome, Chromium or Edge is installed. Getting Debian's Chromium.");
    run('apt-get', 'update');
    run('apt-get', 'install', '--yes', '--no-install-recommends', 'chromium', 'fonts-dejavu-core');
    return;
  }
  const program = (await import('playwright-core')).chromium.executablePath();
  if (!existsSync(program)) {
    console.log("No Chrome, Chromium or Edge is installed. Getting Playwright's Chromium.");
    run(process.execPath, 'node_modules/playwright-core/cli.js', 'install', '--no-shell', 'chromium');
  }
  process.env.SITEFOLD_BROWSER = program;
}
