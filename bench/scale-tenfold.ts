import type { Bench } from './support/bench.ts';
import { copyAtScale } from './support/scale.ts';

export const about =
  'what ten times the pages cost, from 20,000 to 200,000, each with 20 links scattered over the site';
export const onlyWhenNamed = true;

export default async function (bench: Bench): Promise<void> {
  const small = await copyAtScale(bench, 20_000, 20);
  const large = await copyAtScale(bench, 200_000, 20);
  console.log(`  ten times the pages took ${(large.ms / small.ms).toFixed(1)} times as long`);
}
