import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { type Bench, count, megabytes } from './support/bench.ts';
import { now } from './support/clock.ts';

export const about = 'each export format, and zip -r where it is installed';

const ENDINGS = { folder: '', zip: '.zip', warc: '.warc.gz', wacz: '.wacz' };

export default async function (bench: Bench): Promise<void> {
  for (const pages of [bench.size(100), bench.size(10_000)]) {
    const { dir } = await bench.copy({ pages });
    for (const [format, ending] of Object.entries(ENDINGS)) {
      const run = await bench.sitefold<{ bytes: number }>(
        'export',
        dir,
        '--to',
        bench.path(ending),
        '--format',
        format,
        '--json',
      );
      bench.report(`${count(pages)} pages, ${format}`, run, megabytes(run.result.bytes));
    }
    const archive = bench.path('.zip');
    const startedAt = now();
    const { status } = spawnSync('zip', ['-qr', archive, '.', '-x', '.sitefold/*'], { cwd: dir });
    if (status === 0)
      bench.report(`${count(pages)} pages, zip -r`, { ms: now() - startedAt }, megabytes(statSync(archive).size));
  }
}
