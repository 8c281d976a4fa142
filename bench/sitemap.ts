import assert from 'node:assert/strict';
import { type Bench, count } from './support/bench.ts';
import { sitemapRead } from './support/store.ts';

export const about = 'reading a full sitemap and queueing its entries, while the copy runs';

export default async function (bench: Bench): Promise<void> {
  const pages = bench.size(50_000);
  // The pages do not link to each other, and come slowly enough for the copy to outlast the sitemap.
  const site = await bench.serve({ pages, sitemap: true, children: 0, latencyMs: 50 });
  const dir = bench.path();
  const reading = site.trafficAfter(1).then(() => sitemapRead(dir));
  const run = await bench.sitefoldUntil(reading, 'copy', site.url, '--out', dir, '--json');
  const { at, kept } = await reading;
  assert.equal(kept, pages);
  bench.report(`${count(pages)} entries, start-up included`, { ...run, ms: at - run.startedAt });
}
