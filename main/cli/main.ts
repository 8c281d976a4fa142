import { setFlagsFromString } from 'node:v8';
import { warmUp } from '../service/thread.ts';

const command = process.argv[2] ?? '';

// V8 counts passing bodies against a heap that is itself small, and would collect it in full many times a second.
// More room than this would take a million pages past 500 MB.
// An export's garbage is whole pages of text, which must not wait so long.
if (command !== 'export') setFlagsFromString('--heap-growing-percent=150');

// The engine loads on its own thread while this one reads the options, so nothing else is imported before it.
if (['copy', 'resume', 'update', 'demo'].includes(command)) warmUp();

void import('./program.ts').then(({ runProgram }) => runProgram(process.argv.slice(2)));
