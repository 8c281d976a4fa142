import type { Bench } from './support/bench.ts';
import { resumeWith } from './support/resume.ts';

export const about = 'resuming a project of 1,000,000 addresses';
export const onlyWhenNamed = true;

export default (bench: Bench) => resumeWith(bench, 1_000_000);
