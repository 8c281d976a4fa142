import assert from 'node:assert/strict';
import { type ChildProcess, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { RunResult } from '../../app/progress.ts';
import { now } from './clock.ts';
import { REPORT_PEAK_MEMORY } from './peak-memory.ts';
import type { SiteOptions } from './site.ts';
import type { ServerRequest, Traffic } from './site-server.ts';

/** SITEFOLD_BENCH_CLI names another build, to compare it with this one. */
export const CLI = resolve(process.env.SITEFOLD_BENCH_CLI || join(import.meta.dirname, '../../dist/node/cli.js'));
const INTERRUPTED = 130;
const QUICK_DIVISOR = 50;

export const count = (number: number): string => Math.round(number).toLocaleString('en');
export const megabytes = (bytes: number): string => `${bytes < 1e7 ? (bytes / 1e6).toFixed(1) : count(bytes / 1e6)} MB`;
export const duration = (ms: number): string => (ms < 1000 ? `${count(ms)} ms` : `${(ms / 1000).toFixed(2)} s`);
export const median = (numbers: number[]): number =>
  numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? Number.NaN;

export interface Measure {
  ms: number;
  peakBytes?: number;
}

export interface Run<Result = RunResult> extends Required<Measure> {
  startedAt: number;
  /** What the command printed, parsed if it was given --json. */
  result: Result;
}

export interface ServedSite {
  url: string;
  /** What was asked for since the last call. */
  traffic(): Promise<Traffic>;
  /** The same, once there have been this many requests. */
  trafficAfter(requests: number): Promise<Traffic>;
  change(changes: Partial<SiteOptions>): Promise<Traffic>;
}

type Site = Partial<SiteOptions> & { pages: number };

/** What one benchmark works with. Its folders and servers go when it ends. */
export class Bench {
  #root = mkdtempSync(join(tmpdir(), 'sitefold-bench-'));
  #paths = 0;
  #servers: ChildProcess[] = [];
  #quick: boolean;

  /** The SITEFOLD_HOME of every command. */
  home = join(this.#root, 'home');

  constructor({ quick = false }) {
    this.#quick = quick;
  }

  /** A size, cut down under --quick. */
  size(full: number): number {
    return this.#quick ? Math.max(10, Math.round(full / QUICK_DIVISOR)) : full;
  }

  /** A path where nothing is yet. */
  path(ending = ''): string {
    return join(this.#root, `${++this.#paths}${ending}`);
  }

  /** Serves a generated site from another process. */
  async serve(options: Site): Promise<ServedSite> {
    const server = fork(join(import.meta.dirname, 'site-server.ts'), [JSON.stringify(options)]);
    this.#servers.push(server);
    const reply = async <Reply>(): Promise<Reply> => (await once(server, 'message'))[0];
    const ask = (message: ServerRequest) => {
      server.send(message);
      return reply<Traffic>();
    };
    return {
      url: await reply<string>(),
      traffic: () => ask({}),
      trafficAfter: (requests) => ask({ requests }),
      change: (changes) => ask({ changes }),
    };
  }

  /** Runs the built command line, and times it. */
  sitefold<Result = RunResult>(...args: string[]): Promise<Run<Result>> {
    return this.sitefoldUntil(undefined, ...args);
  }

  /** The same, interrupted as by Ctrl-C when the promise `stop` resolves. */
  async sitefoldUntil<Result = RunResult>(stop: Promise<unknown> | undefined, ...args: string[]): Promise<Run<Result>> {
    assert(existsSync(CLI), `${CLI} is not built. Run: npm run build`);
    const startedAt = now();
    const child = spawn(process.execPath, [REPORT_PEAK_MEMORY, CLI, ...args], {
      env: { ...process.env, SITEFOLD_HOME: this.home, NO_PROXY: '*', no_proxy: '*' },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    stop?.then(() => child.kill('SIGINT'));
    const printedTo = (descriptor: number) => text(child.stdio[descriptor] as Readable);
    const [[status], stdout, stderr, peak] = await Promise.all([
      once(child, 'close'),
      printedTo(1),
      printedTo(2),
      printedTo(3),
    ]);
    const ms = now() - startedAt;
    assert(
      status === (stop ? INTERRUPTED : 0),
      `sitefold ${args.join(' ')} ended with status ${status}\n${stderr.slice(-1000)}${stdout.slice(-1000)}`,
    );
    return { startedAt, ms, peakBytes: Number(peak), result: args.includes('--json') ? JSON.parse(stdout) : stdout };
  }

  /** Copies a new generated site, and checks that every page arrived. */
  async copy(options: Site, ...args: string[]): Promise<{ site: ServedSite; dir: string; run: Run }> {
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
  report(label: string, { ms, peakBytes }: Measure, ...notes: string[]): void {
    const peak = peakBytes ? `${megabytes(peakBytes)} peak` : '';
    console.log(`  ${label.padEnd(52)}${duration(ms).padStart(9)}${peak.padStart(14)}  ${notes.join(', ')}`.trimEnd());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#servers.map((server) => server.kill() && once(server, 'exit')));
    rmSync(this.#root, { recursive: true, force: true });
  }
}
