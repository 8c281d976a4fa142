import { type Bench, count, type Run } from './bench.ts';

/** Copies a site of small pages, so that the number of addresses is what costs. */
export async function copyAtScale(bench: Bench, fullSize: number, scattered = 0): Promise<Run> {
  const pages = bench.size(fullSize);
  const { run } = await bench.copy({ pages, pageBytes: 1500, scattered });
  bench.report(`${count(pages)} pages`, run, `${count(pages / (run.ms / 1000))} pages a second`);
  return run;
}
