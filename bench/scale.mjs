import { copyAtScale } from './support/scale.mjs';

export const about = 'time and memory for 20,000 pages';

export default (bench) => copyAtScale(bench, 20_000);
