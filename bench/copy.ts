import { type Bench, count, megabytes } from './support/bench.ts';

export const about = 'a whole copy, on default settings';

export default async function (bench: Bench): Promise<void> {
  const sites = [
    { pages: bench.size(100) },
    { pages: bench.size(10_000), pageBytes: 28_000 },
    { pages: bench.size(1000), latencyMs: 50 },
  ];
  for (const site of sites) {
    const { run } = await bench.copy(site);
    const latency = site.latencyMs ? `, ${site.latencyMs} ms an answer` : '';
    const label = `${count(site.pages)} pages, ${megabytes(run.result.counts.bytes)}${latency}`;
    bench.report(label, run, `${count(site.pages / (run.ms / 1000))} pages a second`);
  }
}
