import { chromium } from 'playwright-core';
import { findBrowser } from '../../main/engine/render/find-browser.ts';

/** Starts the browser that Sitefold itself would use. */
export function launchBrowser(args: string[] = []) {
  return chromium.launch({ executablePath: findBrowser(), args: ['--disable-quic', ...args] });
}
