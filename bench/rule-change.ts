import assert from 'node:assert/strict';
import { type Bench, count } from './support/bench.ts';

export const about = 'applying a new strip-query rule to a finished copy';

export default async function (bench: Bench): Promise<void> {
  const pages = bench.size(3400);
  const { site, dir, run } = await bench.copy({ pages, variants: 2 });
  await site.traffic();
  const change = await bench.sitefold('resume', dir, '--strip-query', 'ref', '--offline', '--json');
  assert.equal(change.result.counts.pages, pages);
  assert.equal((await site.traffic()).requests, 0);
  bench.report(`${count(run.result.counts.pages)} pages become ${count(pages)}`, change, 'no requests');
}
