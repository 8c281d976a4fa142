import { startThread } from '../service/thread.ts';

// The engine loads on its own thread while this one reads the options, so nothing else is imported before it.
const startsRun = ['copy', 'resume', 'update', 'demo'].includes(process.argv[2] ?? '');
const warmThread = startsRun ? startThread('run-worker') : undefined;

void import('./program.ts').then(async ({ runProgram }) => {
  process.exitCode = await runProgram(process.argv.slice(2), warmThread);
});
