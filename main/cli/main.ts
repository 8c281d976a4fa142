import { setFlagsFromString } from 'node:v8';
import { startThread } from '../service/thread.ts';

const command = process.argv[2] ?? '';

// V8 counts passing bodies against a heap that is itself small, and would collect it in full many times a second.
// An export's garbage is whole pages of text, which must not wait so long.
setFlagsFromString(`--heap-growing-percent=${command === 'export' ? 100 : 300}`);

// The engine loads on its own thread while this one reads the options, so nothing else is imported before it.
const startsRun = ['copy', 'resume', 'update', 'demo'].includes(command);
const warmThread = startsRun ? startThread('run-worker') : undefined;

void import('./program.ts').then(async ({ runProgram }) => {
  process.exitCode = await runProgram(process.argv.slice(2), warmThread);
});
