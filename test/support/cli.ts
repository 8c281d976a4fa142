import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { split } from 'shlex';
import { onTestFinished } from 'vitest';
import { tempDir } from './site.ts';

export const CLI = fileURLToPath(new URL('../../dist/node/cli.js', import.meta.url));

/** A user at a terminal, in an empty folder and with a Sitefold home of their own. */
export function terminal(env = {}) {
  const cwd = tempDir();
  const home = tempDir();

  function start(...args) {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd,
      env: { ...process.env, SITEFOLD_HOME: home, ...env },
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    onTestFinished(() => void child.kill('SIGKILL'));
    return { child, output, ended: once(child, 'close').then(([status]) => ({ status, ...output })) };
  }

  const run = (...args) => start(...args).ended;
  return {
    cwd,
    home,
    start,
    run,
    json: async (...args) => JSON.parse((await run(...args, '--json')).stdout),
    /** Runs the command that Sitefold printed and that holds `words`. */
    follow: (output, words) => run(...split(output.match(/(?<=sitefold ).*/g).find((line) => line.includes(words)))),
    settings: (dir) => JSON.parse(readFileSync(join(cwd, dir, '.sitefold/project.json'), 'utf8')).settings,
  };
}

export const filesIn = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

export const filesHolding = (dir, text) => filesIn(dir).filter((path) => readFileSync(path).includes(text));

/** A route that answers only once `open` is called. */
export function gate(reply) {
  let open: () => void;
  let reach: () => void;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  const reached = new Promise((resolve) => {
    reach = resolve;
  });
  const route = async () => {
    reach();
    await opened;
    return reply;
  };
  return { route, reached, open };
}
