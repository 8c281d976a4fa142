import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { after } from '../../app/schedule.ts';
import { activityTracker } from '../../main/service/activity.ts';
import { httrackProject } from '../import/support.ts';
import { openService } from '../support/service.ts';
import { links, page, serve, tempDir } from '../support/site.ts';

test('a month after the 31st is the end of a shorter one', () => {
  const later = (every) => new Date(after(new Date(2027, 0, 31, 9).getTime(), every));
  expect(['daily', 'weekly', 'monthly'].map(later)).toEqual([
    new Date(2027, 1, 1, 9),
    new Date(2027, 1, 7, 9),
    new Date(2027, 1, 28, 9),
  ]);
});

test('copies that fell due while the app was closed are updated, and only a change is news', async () => {
  const home = page('Home', links('/a'));
  const [calm, busy, fresh] = await Promise.all(
    ['same', 'rewritten from top to bottom', 'same'].map((text) => serve({ '/': home, '/a': page('A', text) })),
  );
  const first = await openService();
  // Imported copies date from the day of their archive, so they are due at once.
  const ids = [];
  for (const site of [calm, busy]) {
    const project = httrackProject(site.url(), { [site.url()]: home, [site.url('/a')]: page('A', 'same') });
    ids.push((await first.api.importArchive(project, site.host, tempDir())).id);
    await first.until(ids.at(-1), { status: 'idle' });
  }
  const recent = await first.copied(fresh, { render: 'never' });
  await first.api.schedule(recent.id, 'monthly');
  await first.api.rename(recent.id, 'Recent');
  expect((await first.until(recent.id, { name: 'Recent' })).schedule).toEqual({
    every: 'monthly',
    dueAt: after(recent.checkedAt, 'monthly'),
  });
  await first.stop();

  const file = join(first.home, 'settings.json');
  const { copies } = JSON.parse(readFileSync(file, 'utf8'));
  writeFileSync(
    file,
    JSON.stringify({ copies: copies.map((copy) => ({ ...copy, schedule: { every: 'daily', dueAt: 0 } })) }),
  );
  fresh.log.length = 0;
  const { api, events } = await openService(first.home);
  const list = async () =>
    (await api.listCopies()).map(({ unseen, outcome, schedule }) => [
      unseen,
      !!outcome?.update,
      schedule.dueAt > Date.now(),
    ]);
  await vi.waitFor(
    async () =>
      expect(await list()).toEqual([
        [0, false, true],
        [1, true, true],
        [0, true, true],
      ]),
    { timeout: 20_000 },
  );
  expect(fresh.log).toEqual([]);
  expect(events.map(activityTracker()).flatMap(({ ended }) => ended ?? [])).toEqual([
    { name: busy.host, headline: '1 page changed since you last looked' },
  ]);

  busy.add({
    '/': page('Home', `<p>A new welcome to all.</p>${links('/a')}`),
    '/a': page('A', 'rewritten again, from top to bottom'),
  });
  await api.update(ids[1]);
  await vi.waitFor(async () => expect((await list())[1][0]).toBe(2), { timeout: 20_000 });
  await api.markLookedAt(ids[1]);
  expect((await list())[1][0]).toBe(0);
});
