import { resumeWith } from './support/resume.mjs';

export const about = 'resuming a project of 100,000 addresses';

export default (bench) => resumeWith(bench, 100_000);
