import assert from 'node:assert/strict';
import type { SearchHit } from '../app/ledger.ts';
import { type Bench, count } from './support/bench.ts';
import { word } from './support/site.ts';

export const about = 'searching a copy from the terminal';

export default async function (bench: Bench): Promise<void> {
  for (const pages of [bench.size(100), bench.size(10_000)]) {
    const { dir } = await bench.copy({ pages });
    for (const label of ['first search, which builds the index', 'later search']) {
      const run = await bench.sitefold<SearchHit[]>('search', dir, 'page', word(pages - 1), '--json');
      assert(run.result.length > 0, 'the search found nothing');
      bench.report(`${count(pages)} pages, ${label}`, run);
    }
  }
}
