import { expect, onTestFinished, test } from 'vitest';
import { startDemo } from '../../main/demo/server.ts';
import { copy } from '../support/copy.ts';

test('a copy of the demo site trips all three rules, and misses nothing else', async () => {
  const demo = await startDemo();
  onTestFinished(demo.close);
  const made = await copy(demo.url, demo.settings);

  const { counts } = made.outcome;
  expect(counts).toMatchObject({
    pages: 10,
    rejected: 1,
    sitemapDrops: 3,
    failed: 0,
    broken: 0,
    skipped: 0,
    waiting: 0,
  });
  expect(counts.duplicates).toBeGreaterThan(20);
  expect(made.outcome.cards).toEqual([]);
  expect(made.text(`${demo.url}meteors.html`)).toContain('href="constellations/cassiopeia.html"');
  expect(made.text(`${demo.url}style.css`)).toContain('url("pictures/sky.svg")');
});
