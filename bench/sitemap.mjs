import assert from 'node:assert/strict';
import { count } from './support/bench.mjs';

export const about = 'reading a full sitemap into the ledger';

export default async function (bench) {
  const pages = bench.size(50_000);
  // The pages do not link to each other, and the limit ends the copy at the first page that the sitemap gives.
  const site = await bench.serve({ pages, sitemap: true, children: 0, pageBytes: 0 });
  const run = await bench.sitefold('copy', site.url, '--out', bench.path(), '--max-pages', 2, '--json');
  const { waiting, skipped, pages: saved } = run.result.counts;
  assert(waiting + skipped + saved >= pages, `only ${waiting + skipped + saved} of ${pages} entries were read`);
  bench.report(`${count(pages)} entries, start-up included`, run);
}
