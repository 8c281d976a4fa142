import { startThread } from '../service/thread.ts';
import { tuneV8 } from './v8-flags.ts';

const command = process.argv[2] ?? '';

// The engine loads on its own thread while this one reads the options, so nothing else is imported before it.
const startsRun = ['copy', 'resume', 'update', 'demo'].includes(command);
const warmThread = startsRun ? startThread('run-worker') : undefined;
if (warmThread) warmThread.worker.once('online', () => tuneV8(command));
else tuneV8(command);

void import('./program.ts').then(async ({ runProgram }) => {
  process.exitCode = await runProgram(process.argv.slice(2), warmThread);
});
