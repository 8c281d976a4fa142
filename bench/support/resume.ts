import { type Bench, count } from './bench.ts';

const CHILDREN = 500;
/** Pictures, robots.txt and whatever is under way when the copy is stopped. */
const SPARE_REQUESTS = 200;

/** Interrupts a copy once it knows of this many addresses, then times its resuming. */
export async function resumeWith(bench: Bench, fullSize: number): Promise<void> {
  const pages = bench.size(fullSize);
  const site = await bench.serve({ pages, pageBytes: 1500, children: CHILDREN });
  const dir = bench.path();
  const allKnown = site.trafficAfter(pages / CHILDREN + SPARE_REQUESTS);
  const { result } = await bench.sitefoldUntil(allKnown, 'copy', site.url, '--out', dir, '--json');
  await site.traffic();

  const firstRequest = site.trafficAfter(1);
  const { startedAt, peakBytes } = await bench.sitefoldUntil(firstRequest, 'resume', dir);
  const ms = (await firstRequest).firstAt - startedAt;
  bench.report(`to the first request, ${count(result.counts.waiting)} addresses waiting`, { ms, peakBytes });
}
