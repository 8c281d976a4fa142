import type { Bench } from './support/bench.ts';
import { copyAtScale } from './support/scale.ts';

export const about = 'time and memory for 1,000,000 pages, with some 7 GB of disk';
export const onlyWhenNamed = true;

export default (bench: Bench) => copyAtScale(bench, 1_000_000);
