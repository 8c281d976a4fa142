import { setFlagsFromString } from 'node:v8';
import { startThread } from '../service/thread.ts';

// V8 counts passing bodies against a heap that is itself small, and would collect it in full many times a second.
setFlagsFromString('--heap-growing-percent=300');

// The engine loads on its own thread while this one reads the options, so nothing else is imported before it.
const startsRun = ['copy', 'resume', 'update', 'demo'].includes(process.argv[2] ?? '');
const warmThread = startsRun ? startThread('run-worker') : undefined;

void import('./program.ts').then(async ({ runProgram }) => {
  process.exitCode = await runProgram(process.argv.slice(2), warmThread);
});
