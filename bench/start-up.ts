import { type Bench, median } from './support/bench.ts';

export const about = 'from the command to its first request, median of 7';

export default async function (bench: Bench): Promise<void> {
  const site = await bench.serve({ pages: 1 });
  const runs: { first: number; whole: number }[] = [];
  for (let i = 0; i < 7; i++) {
    const { startedAt, ms } = await bench.sitefold('copy', site.url, '--out', bench.path());
    runs.push({ first: (await site.traffic()).firstAt - startedAt, whole: ms });
  }
  bench.report('to the first request', { ms: median(runs.map(({ first }) => first)) });
  bench.report('to the end of a one-page copy', { ms: median(runs.map(({ whole }) => whole)) });
}
