import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { copy } from '../support/copy.ts';
import { links, page, serve } from '../support/site.ts';

/** Copies a site whose server works on `workers` requests at a time, and notes how many it held as each arrived. */
async function copyFrom(workers, count, settings = {}) {
  const paths = Array.from({ length: count }, (_, index) => `/${index}.html`);
  const line = [];
  const held = [];
  let inside = 0;
  const slowly = (reply) => async () => {
    held.push(++inside);
    if (inside > workers) await new Promise((admit) => line.push(admit));
    // Long beside the stalls of a busy machine, which the pace must not take for the server's.
    await sleep(80);
    inside--;
    line.shift()?.();
    return reply;
  };
  const site = await serve({
    '/': slowly(page('start', links(...paths))),
    ...Object.fromEntries(paths.map((path) => [path, slowly(page(path))])),
  });
  const made = await copy(site, settings);
  expect(paths.filter((path) => !made.text(site.url(path))?.includes(path))).toEqual([]);
  const late = held.slice(count / 2);
  return { most: Math.max(...held), mean: late.reduce((a, b) => a + b) / late.length };
}

test('a copy settles near 2 on a server that handles 2 at a time, and is complete', async () => {
  expect((await copyFrom(2, 200)).mean).toBeLessThan(4);
});

test('a copy speeds up on a server that keeps up, to 16 at most', async () => {
  const { most } = await copyFrom(100, 120);
  expect(most).toBeGreaterThan(8);
  expect(most).toBeLessThanOrEqual(16);
});

test('a gentle copy never asks for more than 2', async () => {
  expect((await copyFrom(100, 16, { gentle: true })).most).toBe(2);
});
