import assert from 'node:assert/strict';
import { count } from './bench.mjs';

const CHILDREN = 1000;

/** Stops a copy once it knows of this many addresses, then times its resuming. */
export async function resumeWith(bench, fullSize) {
  const site = await bench.serve({ pages: 2 * bench.size(fullSize) + CHILDREN, pageBytes: 1500, children: CHILDREN });
  const dir = bench.path();
  const pages = Math.ceil(bench.size(fullSize) / CHILDREN);
  const { result } = await bench.sitefold('copy', site.url, '--out', dir, '--max-pages', pages, '--json');
  await site.traffic();

  const run = await bench.sitefold('resume', dir, '--max-pages', pages + 1);
  const { firstAt } = await site.traffic();
  assert(firstAt, 'resuming made no request');
  bench.report(`to the first request, ${count(result.counts.waiting)} addresses waiting`, {
    ms: firstAt - run.startedAt,
  });
  bench.report('to one more page saved, and the end', run);
}
