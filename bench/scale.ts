import type { Bench } from './support/bench.ts';
import { copyAtScale } from './support/scale.ts';

export const about = 'time and memory for 20,000 pages';

export default (bench: Bench) => copyAtScale(bench, 20_000);
