import axe from 'axe-core';
import { expect, test } from 'vitest';
import { drive } from './drive.ts';
import { tour } from './tour.ts';

test('no screen has a serious accessibility violation, in either theme', { timeout: 240_000 }, async () => {
  const app = await drive({ width: 900 });
  const { page } = app;
  await page.evaluate(axe.source);
  const found = [];

  async function audit(screen) {
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme });
      await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
      // Colours are all that differs between the themes. The copied page in the reader's frame is not ours.
      const runOnly = colorScheme === 'dark' ? ['color-contrast', 'link-in-text-block'] : undefined;
      const { violations } = await page.evaluate((options) => globalThis.axe.run(options), {
        iframes: false,
        preload: false,
        resultTypes: ['violations'],
        ...(runOnly && { runOnly }),
      });
      for (const { id, impact, nodes } of violations) {
        if (impact === 'serious' || impact === 'critical')
          found.push(`${screen}, ${colorScheme}: ${id} ${nodes[0].html}`);
      }
    }
  }

  await tour(app, audit);
  expect(found).toEqual([]);
});
