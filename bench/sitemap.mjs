import assert from 'node:assert/strict';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { count } from './support/bench.mjs';
import { now } from './support/clock.mjs';

export const about = 'reading a full sitemap and queueing its entries, while the copy runs';

/** Resolves when the store has committed a sitemap as read. */
async function sitemapRead(dir, site) {
  await site.trafficAfter(1);
  const db = new DatabaseSync(join(dir, '.sitefold/store.db'), { readOnly: true });
  const done = db.prepare('SELECT kept FROM sitemaps WHERE done = 1');
  while (!done.get()) await sleep(10);
  const read = { at: now(), kept: done.get().kept };
  db.close();
  return read;
}

export default async function (bench) {
  const pages = bench.size(50_000);
  // The pages do not link to each other, and come slowly enough for the copy to outlast the sitemap.
  const site = await bench.serve({ pages, sitemap: true, children: 0, latencyMs: 50 });
  const dir = bench.path();
  const reading = sitemapRead(dir, site);
  const run = await bench.sitefoldUntil(reading, 'copy', site.url, '--out', dir, '--json');
  const { at, kept } = await reading;
  assert.equal(kept, pages);
  bench.report(`${count(pages)} entries, start-up included`, { ...run, ms: at - run.startedAt });
}
