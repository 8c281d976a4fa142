import { type Bench, count, megabytes } from './support/bench.ts';

export const about = 'each export format';

const ENDINGS = { folder: '', zip: '.zip', zim: '.zim', epub: '.epub', markdown: '', warc: '.warc.gz', wacz: '.wacz' };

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
  }
}
