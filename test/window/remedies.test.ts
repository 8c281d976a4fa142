import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openService } from '../support/service.ts';
import { links, page, serve } from '../support/site.ts';
import { drive, READY, savedFiles } from './drive.ts';

test("a problem's remedy changes the setting, and tries again", async () => {
  let delay = 10_000;
  const site = await serve({ '/': page('Home', links('/slow.html')), '/slow.html': () => sleep(delay, page('Slow')) });
  const { copied, home, stop } = await openService();
  const { folder, counts } = await copied(site, { timeout: 1.5, retries: 0 });
  expect(counts.failed).toBe(1);
  await stop();
  delay = 2000;

  const app = await drive({ home });
  await app.named('link', 'A site').click();
  await app.tab(/^Problems/);
  await app.click('Wait longer');
  await app.heading(READY);
  expect(savedFiles(folder, site)).toHaveLength(2);
});
