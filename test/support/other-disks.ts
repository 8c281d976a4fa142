import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { onTestFinished } from 'vitest';

/** Until the test ends, a function of node:fs is `behave`, which is given the real one first. Returns the way back. */
export function alterFs(name, behave) {
  const real = fs[name];
  fs[name] = Object.assign((...args) => behave(real, ...args), real);
  syncBuiltinESMExports();
  const restore = () => {
    fs[name] = real;
    syncBuiltinESMExports();
  };
  onTestFinished(restore);
  return restore;
}

export const systemError = (code, path) => Object.assign(new Error(`${code}: ${path}`), { code, path, syscall: 'x' });

/** As on Windows while another program has it open, a file cannot be moved or replaced, `times` times. */
export const holdOpen = (ending, times = Infinity) =>
  alterFs('renameSync', (rename, from, to) => {
    if ([from, to].some((path) => path.endsWith(ending)) && times-- > 0) throw systemError('EBUSY', from);
    rename(from, to);
  });
