import assert from 'node:assert/strict';
import type { Browser } from 'playwright-core';
import { type Bench, count, median } from './support/bench.ts';
import { click, inWindow } from './support/window.ts';

export const about = 'the first screen, and a full-speed copy through the window';

/** From navigation to a drawn "New copy" button, with an empty cache. */
async function firstScreen(browser: Browser, url: string): Promise<number> {
  const page = await browser.newPage();
  await page.addInitScript(() => {
    const look = () => {
      if (document.querySelector('main button')) performance.mark('shown');
      else requestAnimationFrame(look);
    };
    look();
  });
  await page.goto(url);
  const ms = await (await page.waitForFunction(() => performance.getEntriesByName('shown')[0]?.startTime)).jsonValue();
  await page.close();
  return Number(ms);
}

export default async function (bench: Bench): Promise<void> {
  const pages = bench.size(10_000);
  const { site, run } = await bench.copy({ pages });

  await inWindow(bench, async (page, url) => {
    const browser = page.context().browser();
    assert(browser);
    const starts: number[] = [];
    while (starts.length < 5) starts.push(await firstScreen(browser, url));
    bench.report('first screen, median of 5', { ms: median(starts) });

    await click(page, 'New copy');
    await page.getByLabel('Website address').fill(site.url);
    await click(page, 'Next');
    await click(page, 'Next');
    await page.getByText('Known once it runs').waitFor();
    const { ms, tasks, heading } = await page.evaluate(async () => {
      const tasks: number[] = [];
      new PerformanceObserver((list) => tasks.push(...list.getEntries().map((task) => task.duration))).observe({
        type: 'longtask',
      });
      const began = performance.now();
      document.querySelector<HTMLElement>('[type=submit]')?.click();
      const ending = () => document.querySelector('[aria-label=Status] [role=status]:has(h2)')?.textContent;
      while (!ending()) await new Promise((resolve) => setTimeout(resolve, 20));
      return { ms: performance.now() - began, tasks, heading: ending() };
    });
    assert(heading?.includes(`Ready to read offline${count(pages)} pages`), `the copy ended with "${heading}"`);

    bench.report(`${count(pages)} pages from the terminal`, { ms: run.ms });
    bench.report(`${count(pages)} pages from the window`, { ms }, `${(ms / run.ms).toFixed(2)} times the terminal's`);
    // Browsers report only the tasks that take more than 50 ms.
    const longest = tasks.length > 0 ? 'longest window task' : 'every window task under';
    bench.report(longest, { ms: Math.max(50, ...tasks) }, `${tasks.length} over 50 ms`);
  });
}
