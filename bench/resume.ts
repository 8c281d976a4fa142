import type { Bench } from './support/bench.ts';
import { resumeWith } from './support/resume.ts';

export const about = 'resuming a project of 100,000 addresses';

export default (bench: Bench) => resumeWith(bench, 100_000);
