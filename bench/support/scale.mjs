import { count } from './bench.mjs';

/** Copies a site of small pages, so that the number of addresses is what costs. */
export async function copyAtScale(bench, fullSize) {
  const pages = bench.size(fullSize);
  const { run } = await bench.copy({ pages, pageBytes: 1500 });
  bench.report(`${count(pages)} pages`, run, `${count(pages / (run.ms / 1000))} pages a second`);
  return run;
}
