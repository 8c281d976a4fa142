import { resumeWith } from './support/resume.mjs';

export const about = 'resuming a project of 1,000,000 addresses';
export const onlyWhenNamed = true;

export default (bench) => resumeWith(bench, 1_000_000);
