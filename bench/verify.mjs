import { count } from './support/bench.mjs';

export const about = 'checking every file and link of a copy';

export default async function (bench) {
  for (const pages of [bench.size(100), bench.size(10_000)]) {
    const { dir } = await bench.copy({ pages });
    bench.report(`${count(pages)} pages`, await bench.sitefold('verify', dir));
  }
}
