import assert from 'node:assert/strict';
import { type Bench, count } from './support/bench.ts';

export const about = 'updating a copy, undoing that and restoring it';

export default async function (bench: Bench): Promise<void> {
  const pages = bench.size(10_000);
  const { site, dir, run } = await bench.copy({ pages });
  bench.report(`the first copy, ${count(pages)} pages`, run);
  for (const [label, editedEvery, edited] of [
    ['nothing changed', 0, 0],
    ['one page in ten changed', 10, Math.ceil(pages / 10)],
  ] as const) {
    await site.change({ editedEvery });
    const update = await bench.sitefold('update', dir, '--json');
    assert.equal(update.result.update?.changed, edited);
    const { requests, notModified } = await site.traffic();
    bench.report(`update, ${label}`, update, `${count(notModified)} of ${count(requests)} answers were 304`);
  }
  bench.report('undo', await bench.sitefold('undo', dir));
  await site.change({ editedEvery: 1 });
  bench.report('update, every page changed', await bench.sitefold('update', dir));
  bench.report('restoring every page', await bench.sitefold('restore', dir, '--at', '1'));
  bench.report('history', await bench.sitefold('history', dir));
}
