import type { Page } from 'playwright-core';
import { openWindow } from '../../test/support/window.ts';
import { type Bench, CLI, type Measure } from './bench.ts';

/** Runs `work` on the built app in a browser, as the tests open it. */
export async function inWindow(bench: Bench, work: (page: Page, url: string) => Promise<void>): Promise<void> {
  const window = await openWindow({ cli: CLI, home: bench.home, width: 1400 });
  window.page.setDefaultTimeout(300_000);
  try {
    await work(window.page, window.ui.url);
  } finally {
    await window.close();
  }
}

export const click = (page: Page, name: string): Promise<void> =>
  page.getByRole('button', { name, exact: true }).click();

/** The time from `act` to the first frame in which `isDone` holds. Both run in the page, on its own clock. */
export async function timeInPage(
  page: Page,
  act: (argument: string) => void,
  isDone: (argument: string) => unknown,
  argument = '',
): Promise<Measure> {
  const ms = await page.evaluate<number>(`(async (argument) => {
    const began = performance.now();
    (${act})(argument);
    do await new Promise(requestAnimationFrame);
    while (!(${isDone})(argument) && performance.now() - began < 60000);
    if (!(${isDone})(argument)) throw new Error('the window did not get there in a minute');
    return performance.now() - began;
  })(${JSON.stringify(argument)})`);
  return { ms };
}
