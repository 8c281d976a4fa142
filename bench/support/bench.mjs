import assert from 'node:assert/strict';
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { now } from './clock.mjs';

export const CLI = join(import.meta.dirname, '../../dist/node/cli.js');
const PEAK_MEMORY = join(import.meta.dirname, 'peak-memory.cjs');
const INTERRUPTED = 130;
const QUICK_DIVISOR = 50;

export const count = (number) => Math.round(number).toLocaleString('en');
export const megabytes = (bytes) => `${bytes < 1e7 ? (bytes / 1e6).toFixed(1) : count(bytes / 1e6)} MB`;
export const duration = (ms) => (ms < 1000 ? `${count(ms)} ms` : `${(ms / 1000).toFixed(2)} s`);
export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** What one benchmark works with. Its folders and servers go when it ends. */
export class Bench {
  #root = mkdtempSync(join(tmpdir(), 'sitefold-bench-'));
  #paths = 0;
  #servers = [];
  #quick;

  /** The SITEFOLD_HOME of every command. */
  home = join(this.#root, 'home');

  constructor({ quick }) {
    this.#quick = quick;
  }

  /** A size, cut down under --quick. */
  size(full) {
    return this.#quick ? Math.max(10, Math.round(full / QUICK_DIVISOR)) : full;
  }

  /** A path where nothing is yet. */
  path(ending = '') {
    return join(this.#root, `${++this.#paths}${ending}`);
  }

  /** Serves a generated site from another process. See site.mjs for the options. */
  async serve(options) {
    const server = fork(join(import.meta.dirname, 'site-server.mjs'), [JSON.stringify(options)]);
    this.#servers.push(server);
    const reply = async () => (await once(server, 'message'))[0];
    const ask = (message) => server.send(message) && reply();
    return {
      url: await reply(),
      /** What was asked for since the last call: `{ requests, notModified, firstAt }`. */
      traffic: () => ask({}),
      /** The same, once there have been this many requests. */
      trafficAfter: (requests) => ask({ requests }),
      change: (changes) => ask({ changes }),
    };
  }

  /** Runs the built command line, and times it. With --json, `result` is what it printed. */
  sitefold(...args) {
    return this.sitefoldUntil(undefined, ...args);
  }

  /** The same, interrupted as by Ctrl-C when the promise `stop` resolves. */
  async sitefoldUntil(stop, ...args) {
    assert(existsSync(CLI), 'Sitefold is not built. Run: npm run build');
    const startedAt = now();
    const child = spawn(process.execPath, ['--require', PEAK_MEMORY, CLI, ...args.map(String)], {
      env: { ...process.env, SITEFOLD_HOME: this.home, NO_PROXY: '*', no_proxy: '*' },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    stop?.then(() => child.kill('SIGINT'));
    const [[status], stdout, stderr, peak] = await Promise.all([
      once(child, 'close'),
      ...child.stdio.slice(1).map((pipe) => text(pipe)),
    ]);
    const ms = now() - startedAt;
    assert(
      status === (stop ? INTERRUPTED : 0),
      `sitefold ${args.join(' ')} ended with status ${status}\n${stderr.slice(-1000)}${stdout.slice(-1000)}`,
    );
    return { startedAt, ms, peakBytes: Number(peak), result: args.includes('--json') ? JSON.parse(stdout) : stdout };
  }

  /** Copies a new generated site, and checks that every page arrived. */
  async copy(options, ...args) {
    const site = await this.serve(options);
    const dir = this.path();
    const run = await this.sitefold('copy', site.url, '--out', dir, '--json', ...args);
    const { counts, gaps } = run.result;
    assert(
      counts.pages >= options.pages && gaps === 0,
      `saved ${counts.pages} of ${options.pages} pages, with ${gaps} gaps`,
    );
    return { site, dir, run };
  }

  /** Prints one line: a run's time and peak memory, then any notes. */
  report(label, { ms, peakBytes }, ...notes) {
    const peak = peakBytes ? `${megabytes(peakBytes)} peak` : '';
    console.log(`  ${label.padEnd(52)}${duration(ms).padStart(9)}${peak.padStart(14)}  ${notes.join(', ')}`.trimEnd());
  }

  async close() {
    await Promise.all(this.#servers.map((server) => server.kill() && once(server, 'exit')));
    rmSync(this.#root, { recursive: true, force: true });
  }
}
