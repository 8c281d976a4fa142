import { EventEmitter, once, setMaxListeners } from 'node:events';
import type { Halt, RunResult } from '../../../app/progress.ts';
import type { Failure } from '../../../app/reasons.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Client } from '../fetch/client.ts';
import type { OpenBrowser } from '../render/devtools.ts';
import { spreadDepths } from '../revise/rejudge.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Workspace } from '../workspace.ts';
import { Budget } from './download.ts';
import { anyHomeAnswers } from './failures.ts';
import { Frontier, type Slot, type Task } from './frontier.ts';
import { Guesses } from './guesses.ts';
import type { Hosts } from './hosts.ts';
import type { Insights } from './insights.ts';
import { Limits } from './limits.ts';
import type { MergeCheck } from './merge-check.ts';
import { Partials } from './partials.ts';
import { Rendering } from './rendering.ts';
import { Robots } from './robots.ts';
import { Sitemaps } from './sitemaps.ts';
import { Starts } from './starts.ts';
import { visitAddress } from './visit.ts';

/** What outlives a pause. */
export interface Lasting {
  workspace: Workspace;
  client: Client;
  hosts: Hosts;
  insights: Insights;
  mergeCheck?: MergeCheck;
  openBrowser?: OpenBrowser;
  isSignedIn: boolean;
  noteRequest(url: Address): void;
}

export interface Interruption {
  halt?: Halt;
  failure?: RunResult['failure'];
}

/** How long one look at the network answers for every request that fails. */
const PROBE_HOLDS_MS = 2000;

/**
 * One stretch of fetching, from the store's queue until that is empty or something halts it. All that it knows
 * beyond the store may be dropped, so pausing, changing the rules and resuming after a kill are the same thing.
 */
export class Crawl {
  readonly workspace: Workspace;
  readonly client: Client;
  readonly hosts: Hosts;
  readonly insights: Insights;
  readonly openBrowser?: OpenBrowser;
  readonly isSignedIn: boolean;
  readonly noteRequest: Lasting['noteRequest'];
  readonly frontier: Frontier;
  readonly limits: Limits;
  readonly guesses: Guesses;
  readonly partials: Partials;
  readonly robots = new Robots(this);
  readonly starts = new Starts(this);
  readonly sitemaps = new Sitemaps(this);
  readonly rendering = new Rendering(this);
  readonly budget = new Budget();
  /** For each row, how often a redirect has come back to it. */
  readonly bounces = new Map<number, number>();
  readonly #abort = new AbortController();
  readonly signal = this.#abort.signal;

  readonly #mergeCheck?: MergeCheck;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #working = 0;
  #stage: 'seeding' | 'starting' | 'copying' | 'checked' = 'seeding';
  #isChecking = false;
  #interruption?: Interruption;
  #fault?: { error: unknown };
  #probe?: { at: number; answers: Promise<boolean> };
  #largeDocuments: Promise<unknown> = Promise.resolve();

  constructor(lasting: Lasting) {
    const { workspace } = lasting;
    this.workspace = workspace;
    this.client = lasting.client;
    this.hosts = lasting.hosts;
    this.insights = lasting.insights;
    this.openBrowser = lasting.openBrowser;
    this.isSignedIn = lasting.isSignedIn;
    this.noteRequest = lasting.noteRequest;
    this.#mergeCheck = lasting.mergeCheck;
    this.limits = new Limits(workspace);
    this.guesses = new Guesses(workspace);
    this.partials = new Partials(workspace.staging);
    this.frontier = new Frontier(workspace.store, this.hosts, {
      visit: (row, task, slot) => this.track(() => this.#visit(row, task, slot)),
      hasRoom: () => this.budget.used < Budget.TOTAL / 2 && this.rendering.hasRoom,
    });
    this.frontier.onSettled = (id) => (id === undefined ? this.#advance() : this.announce(id));
    setMaxListeners(0, this.signal);
  }

  /** Resolves once nothing is under way any more: with undefined if the queue ran out. */
  async run(): Promise<Interruption | undefined> {
    const { admission } = this.workspace;
    const over = once(this.#events, 'over');
    admission.reset();
    admission.onQueued = (origin) => this.frontier.wake(origin);
    void this.track(async () => {
      await this.starts.seed();
      this.#stage = 'starting';
      this.frontier.open();
    });
    await over;
    admission.onQueued = () => {};
    this.frontier.close();
    await this.rendering.close();
    if (this.#fault) throw this.#fault.error;
    return this.#interruption;
  }

  /** Drops what is in flight, which stays queued. */
  halt(halt?: Halt, failure?: RunResult['failure']): void {
    this.#interruption ??= { halt, failure };
    this.frontier.close();
    this.#abort.abort();
    this.#advance();
  }

  /** Halts, and has `run` throw the error. */
  fail(error: unknown): void {
    this.#fault ??= { error };
    this.halt();
  }

  /** After a fault, the store may hold half of a change, and must not be committed. */
  get isSound(): boolean {
    return this.#fault === undefined;
  }

  /** Runs work that the crawl has to wait for. An error in it ends the crawl. */
  async track<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    this.#working++;
    try {
      return await work();
    } catch (error) {
      this.fail(error);
      return undefined;
    } finally {
      this.#working--;
      if (this.signal.aborted) this.#advance();
      else this.frontier.resume();
    }
  }

  /** Documents too large for the shared budget are read into memory one by one. */
  oneAtATime(work: () => Promise<void>): Promise<void> {
    const result = this.#largeDocuments.then(work);
    this.#largeDocuments = result.catch(() => {});
    return result;
  }

  announce(id: number): void {
    if (this.#events.listenerCount('news') > 0) this.#events.emit('news', id);
  }

  /** Resolves when something has happened to a row, or the crawl halts. */
  news(id: number): Promise<void> {
    return new Promise((resolve) => {
      const listener = (about: unknown): void => {
        if (about !== id && !this.signal.aborted) return;
        this.#events.off('news', listener);
        this.signal.removeEventListener('abort', listener);
        resolve();
      };
      this.#events.on('news', listener);
      this.signal.addEventListener('abort', listener);
    });
  }

  /** Halts if no site of this copy answers any more, so that the queue is not spent on a dead network. */
  async isCutOff(failure: Failure, url: Address): Promise<boolean> {
    if (!this.#probe || Date.now() - this.#probe.at > PROBE_HOLDS_MS) {
      const probe = {
        at: Number.POSITIVE_INFINITY,
        answers: anyHomeAnswers(this.client, this.workspace.roots, this.signal),
      };
      void probe.answers.then(() => Object.assign(probe, { at: Date.now() }));
      this.#probe = probe;
    }
    if (!(await this.#probe.answers) && !this.signal.aborted) this.halt('network-lost', { ...failure, url });
    return this.signal.aborted;
  }

  checkMerges(): void {
    if (this.#isChecking || this.signal.aborted || !this.#mergeCheck) return;
    this.#isChecking = true;
    void this.track(async () => {
      await this.#mergeCheck?.look(this);
      this.#isChecking = false;
    });
  }

  async #visit(row: AddressRow, task: Task, slot: Slot): Promise<void> {
    const { visiting } = this.workspace.admission;
    visiting.set(row.id, row);
    try {
      await visitAddress(this, row, task, slot);
    } finally {
      if (visiting.get(row.id) === row) visiting.delete(row.id);
    }
  }

  #advance(): void {
    if (!this.signal.aborted && this.#stage !== 'seeding') {
      if (this.#stage === 'starting' && this.starts.settle()) {
        this.#stage = 'copying';
        void this.track(() => this.sitemaps.discover());
      }
      if (this.workspace.admission.nearer.length > 0) void this.track(() => spreadDepths(this.workspace));
      if (this.#working === 0 && this.frontier.isIdle && this.#stage !== 'checked') {
        this.#stage = 'checked';
        this.checkMerges();
      }
    }
    if (this.#working === 0 && (this.signal.aborted || this.frontier.isIdle)) this.#events.emit('over');
  }
}
