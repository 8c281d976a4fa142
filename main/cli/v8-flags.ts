import { setFlagsFromString } from 'node:v8';

/** Threads that start after this lose the cached code of Node's own modules, which costs each about 35 ms. */
export function tuneV8(command: string): void {
  // V8 counts passing bodies against a heap that is itself small, and would collect it in full many times a second.
  // An export's garbage is whole pages of text, which must not wait so long.
  setFlagsFromString(`--heap-growing-percent=${command === 'export' ? 100 : 300}`);
  // The optimising compiler shares the cores with the copy. Less inlining, and none of the HTTP parser, pays better.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=400 --no-wasm-tier-up --no-wasm-dynamic-tiering');
}
