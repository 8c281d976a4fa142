import { chromium } from 'playwright-core';
import { findBrowser } from '../../main/engine/render/find-browser.ts';

/** Starts the installed Chrome, Chromium or Edge, or else the one that `npm test` got from Playwright. */
export function launchBrowser(args: string[] = []) {
  return chromium.launch({ executablePath: findBrowser(), args: ['--disable-quic', ...args] });
}
