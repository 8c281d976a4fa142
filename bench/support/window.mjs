import { join } from 'node:path';
import { runnerImport } from 'vite';

/** Runs `work` on the built app in a browser, as the tests open it. */
export async function inWindow(bench, work) {
  const { module } = await runnerImport(join(import.meta.dirname, '../../test/support/window.ts'));
  const window = await module.openWindow({ home: bench.home, width: 1400 });
  window.page.setDefaultTimeout(300_000);
  try {
    await work(window.page, window.ui.url);
  } finally {
    await window.close();
  }
}

export const click = (page, name) => page.getByRole('button', { name, exact: true }).click();

/** The time from `act` to the first frame in which `isDone` holds. Both run in the page, on its own clock. */
export async function timeInPage(page, act, isDone, argument) {
  const ms = await page.evaluate(`(async (argument) => {
    const began = performance.now();
    (${act})(argument);
    do await new Promise(requestAnimationFrame);
    while (!(${isDone})(argument) && performance.now() - began < 60000);
    if (!(${isDone})(argument)) throw new Error('the window did not get there in a minute');
    return performance.now() - began;
  })(${JSON.stringify(argument)})`);
  return { ms };
}
