import { type Bench, count } from './support/bench.ts';

export const about = 'checking every file and link of a copy';

export default async function (bench: Bench): Promise<void> {
  for (const pages of [bench.size(100), bench.size(10_000)]) {
    const { dir } = await bench.copy({ pages });
    bench.report(`${count(pages)} pages`, await bench.sitefold('verify', dir));
  }
}
