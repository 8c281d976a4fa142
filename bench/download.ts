import assert from 'node:assert/strict';
import { type Bench, megabytes } from './support/bench.ts';

export const about = 'memory while one very large file is saved';

export default async function (bench: Bench): Promise<void> {
  for (const downloadBytes of [bench.size(20e6), bench.size(2e9)]) {
    const { run } = await bench.copy({ pages: 1, downloadBytes });
    assert(run.result.counts.bytes > downloadBytes, 'the download was not saved');
    bench.report(
      `a file of ${megabytes(downloadBytes)}`,
      run,
      `${megabytes(downloadBytes / (run.ms / 1000))} a second`,
    );
  }
}
