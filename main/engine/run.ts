import { Refusal } from '../../app/errors.ts';
import type { Action, Halt, Progress, RunResult } from '../../app/progress.ts';
import type { Project, Settings } from '../../app/project.ts';
import { Crawl, type Interruption, type Lasting } from './crawl/crawl.ts';
import { anyHomeAnswers } from './crawl/failures.ts';
import { Hosts } from './crawl/hosts.ts';
import { Insights } from './crawl/insights.ts';
import { MergeCheck } from './crawl/merge-check.ts';
import { type Client, createClient } from './fetch/client.ts';
import { type Secrets, takeSecrets } from './fetch/secrets.ts';
import { finishFolder, outcomeOf } from './finish.ts';
import { type Job, prepareJob, usesNetwork } from './jobs.ts';
import { readProject, writeProject } from './project.ts';
import type { OpenBrowser } from './render/devtools.ts';
import { perform } from './revise/actions.ts';
import { applyRules, changesOnlyPace } from './revise/apply.ts';
import { isUpdating } from './revise/changes.ts';
import { rejudge } from './revise/rejudge.ts';
import { summariseUpdate } from './revise/update.ts';
import { explainFault, isDiskFull } from './store/faults.ts';
import { lockProject } from './store/lock.ts';
import { cleanOldSecrets } from './store/old-secrets.ts';
import { Store } from './store/store.ts';
import { Workspace } from './workspace.ts';

export type { Job };

export interface RunOptions {
  dir: string;
  job: Job;
  /** Saved and applied before the job. */
  settings?: Settings;
  actions?: Action[];
  secrets: Secrets;
  systemProxy?(url: string): Promise<string | undefined>;
  openBrowser?: OpenBrowser;
  /** Someone is watching: check what rules merge, and wait through a lost network or a sign-out rather than end. */
  attended: boolean;
  scanThreads?: number;
  onProgress(progress: Progress): void;
  /** The site has changed its cookies. */
  onSecrets(secrets: Secrets): void;
}

const TICK_MS = 250;
const TICKS_PER_LOOK_AROUND = 4;
const NETWORK_RETRY_MS = 3000;

/** Throws a `Refusal` if the project is busy or damaged. */
export const startRun = (options: RunOptions): Run => new Run(options);

/** Owns a project for one job: crawls it in stretches, makes the user's changes between them, and finishes the folder. */
export class Run {
  readonly done: Promise<RunResult>;
  readonly #options: RunOptions;
  readonly #began = performance.now();
  readonly #workspace: Workspace;
  readonly #insights: Insights;
  readonly #hosts: Hosts;
  readonly #client: Client;
  #project: Project;
  #secrets: Secrets;
  #mergeCheck?: MergeCheck;
  #crawl?: Crawl;
  #phase: Progress['phase'] = 'starting';
  #pausedBy?: Halt;
  #isStopping = false;
  #wasUpdating = false;
  /** Changes that wait for the crawl to stand still. */
  readonly #changes: (() => Promise<void>)[] = [];
  #wake = (): void => {};
  #ticks = 0;
  #requests = 0;
  #latestUrl?: string;

  constructor(options: RunOptions) {
    const { dir, secrets, systemProxy } = options;
    this.#options = options;
    this.#secrets = secrets;
    readProject(dir);
    const unlock = lockProject(dir);
    let store: Store;
    try {
      this.#project = readProject(dir);
      store = Store.write(dir);
    } catch (error) {
      unlock();
      throw error;
    }
    const settings = options.settings ?? this.#project.settings;
    this.#workspace = new Workspace(dir, store, options.scanThreads);
    this.#insights = new Insights(this.#workspace);
    this.#hosts = new Hosts(settings);
    const onPrivate = (allowed: boolean): void => store.setMeta('private', allowed);
    this.#client = createClient({ settings, secrets, systemProxy, allowPrivate: store.meta('private'), onPrivate });
    const ticker = setInterval(() => this.#tick(), TICK_MS);
    this.done = this.#work(settings).finally(async () => {
      clearInterval(ticker);
      const closing = Promise.all([this.#client.close(), this.#workspace.close()]);
      store.close();
      unlock();
      await closing;
    });
  }

  pause(): void {
    this.#pausedBy = 'user';
    this.#crawl?.halt();
  }

  resume(): void {
    this.#pausedBy = undefined;
    this.#wake();
  }

  stop(): void {
    this.#isStopping = true;
    this.#crawl?.halt();
    this.#wake();
  }

  rename(name: string): void {
    this.#save({ ...this.#project, name });
  }

  async configure(settings: Settings): Promise<void> {
    const onlyPace =
      changesOnlyPace(this.#project.settings, settings) && this.#crawl !== undefined && this.#changes.length === 0;
    this.#save({ ...this.#project, settings });
    this.#client.configure(settings);
    this.#hosts.configure(settings);
    if (!onlyPace) return this.#betweenCrawls(() => this.#apply(settings));
    this.#workspace.settings = settings;
    this.#crawl?.frontier.resume();
  }

  async act(action: Action): Promise<void> {
    if (action.kind === 'dismiss' && this.#crawl) perform(this.#workspace, action);
    else await this.#betweenCrawls(async () => perform(this.#workspace, action));
  }

  setSecrets(secrets: Secrets): Promise<void> {
    return this.#betweenCrawls(async () => {
      this.#secrets = secrets;
      this.#client.setSecrets(secrets);
      if (this.#pausedBy === 'signed-out') this.#pausedBy = undefined;
    });
  }

  #save(project: Project): void {
    if (JSON.stringify(project) !== JSON.stringify(this.#project)) writeProject(this.#options.dir, project);
    this.#project = project;
  }

  #betweenCrawls(change: () => Promise<void>): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#changes.push(() =>
        change().then(resolve, (error) => {
          reject(error);
          // Anything but a refusal may have left half a change, which must not be committed.
          if (!(error instanceof Refusal)) throw error;
        }),
      );
      this.#crawl?.halt();
      this.#wake();
    });
  }

  async #apply(settings: Settings): Promise<void> {
    await this.#workspace.use(settings);
    if (applyRules(this.#workspace)) this.#insights.review();
    if (this.#options.attended) this.#mergeCheck = new MergeCheck(this.#workspace, this.#insights);
  }

  async #work(settings: Settings): Promise<RunResult> {
    const { store, staging } = this.#workspace;
    const { job, actions = [], dir } = this.#options;
    try {
      staging.recover();
      cleanOldSecrets(store, staging, takeSecrets(this.#project.settings, this.#secrets).secrets);
      this.#save({ ...this.#project, settings });
      await this.#workspace.use(settings);
      prepareJob(this.#workspace, job);
      await this.#apply(settings);
      for (const action of actions) perform(this.#workspace, action);
      this.#wasUpdating = usesNetwork(job) && isUpdating(store);
      let interruption: Interruption | undefined;
      // A change that arrives while the links are being mended needs another round.
      do {
        interruption = await this.#crawlUntilDone();
        this.#phase = 'linking';
        await finishFolder(this.#workspace, interruption);
      } while (this.#changes.length > 0);
      return this.#conclude(interruption);
    } catch (error) {
      if (isDiskFull(error)) return await this.#concludeOnFullDisk();
      throw explainFault(error, dir);
    } finally {
      this.#reportSecrets();
    }
  }

  async #crawlUntilDone(): Promise<Interruption | undefined> {
    const { staging } = this.#workspace;
    let interruption: Interruption | undefined;
    for (;;) {
      for (let change = this.#changes.shift(); change; change = this.#changes.shift()) await change();
      staging.commit();
      if (!usesNetwork(this.#options.job)) return void (await new MergeCheck(this.#workspace, this.#insights).look());
      if (this.#isStopping) return this.#pausedBy && interruption?.halt ? interruption : { halt: 'user' };
      if (this.#pausedBy) {
        await this.#waitWhilePaused();
        continue;
      }
      const lasting = this.#lasting();
      this.#insights.withdraw('signed-out');
      if (lasting.isSignedIn) rejudge(this.#workspace, ['sign-in'], 'failed');
      this.#phase = 'copying';
      this.#crawl = new Crawl(lasting);
      interruption = await this.#crawl.run().finally(() => {
        this.#crawl = undefined;
      });
      const halt = interruption?.halt;
      const isWorthWaiting = this.#options.attended && (halt === 'network-lost' || halt === 'signed-out');
      if (isWorthWaiting) this.#pausedBy ??= halt;
      else if (halt || (!interruption && this.#changes.length === 0)) return interruption;
    }
  }

  #lasting(): Lasting {
    return {
      workspace: this.#workspace,
      client: this.#client,
      hosts: this.#hosts,
      insights: this.#insights,
      mergeCheck: this.#mergeCheck,
      openBrowser: this.#options.openBrowser,
      isSignedIn: this.#secrets.signIn !== undefined || this.#secrets.importedCookies === true,
      noteRequest: (url) => {
        this.#requests++;
        this.#latestUrl = url;
      },
    };
  }

  async #waitWhilePaused(): Promise<void> {
    this.#phase = 'paused';
    this.#report();
    const probe = new AbortController();
    const lookForNetwork = async (): Promise<void> => {
      const isBack = await anyHomeAnswers(this.#client, this.#workspace.roots, probe.signal);
      if (isBack && !probe.signal.aborted && this.#pausedBy === 'network-lost') this.#pausedBy = undefined;
      if (!probe.signal.aborted) this.#wake();
    };
    const timer = this.#pausedBy === 'network-lost' ? setTimeout(lookForNetwork, NETWORK_RETRY_MS) : undefined;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
    });
    clearTimeout(timer);
    probe.abort();
  }

  #conclude(interruption?: Interruption): RunResult {
    const { store, staging } = this.#workspace;
    const update = this.#wasUpdating ? summariseUpdate(store) : undefined;
    const outcome = outcomeOf(store, { elapsedMs: performance.now() - this.#began, update }, interruption);
    store.setMeta('outcome', outcome);
    store.setMeta('running', undefined);
    staging.commit();
    return outcome;
  }

  /** Back to the last commit. Dropping what came after often frees enough room to link up what is saved. */
  async #concludeOnFullDisk(): Promise<RunResult> {
    const { store, staging } = this.#workspace;
    const interruption = { halt: 'disk-full' } as const;
    try {
      store.rollBack();
      staging.recover();
      await finishFolder(this.#workspace, interruption);
      return this.#conclude(interruption);
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      store.rollBack();
      return outcomeOf(store, { elapsedMs: performance.now() - this.#began }, interruption);
    }
  }

  #tick(): void {
    const crawl = this.#crawl;
    try {
      if (crawl?.isSound) {
        if (this.#ticks++ % TICKS_PER_LOOK_AROUND === 0) {
          this.#insights.checkDisk();
          this.#reportSecrets();
          crawl.checkMerges();
        }
        this.#workspace.staging.commit();
      }
      this.#report();
    } catch (error) {
      crawl?.fail(error);
    }
  }

  #reportSecrets(): void {
    const secrets = this.#client.secrets();
    if (JSON.stringify(secrets) !== JSON.stringify(this.#secrets)) this.#options.onSecrets(secrets);
    this.#secrets = secrets;
  }

  #report(): void {
    const { store } = this.#workspace;
    this.#options.onProgress({
      phase: this.#phase,
      updating: this.#wasUpdating,
      pausedBy: this.#phase === 'paused' ? this.#pausedBy : undefined,
      counts: store.counts(),
      elapsedMs: performance.now() - this.#began,
      receivedBytes: this.#client.receivedBytes,
      finishedRequests: this.#requests,
      wait: this.#phase === 'copying' ? this.#hosts.longestWait() : undefined,
      latestUrl: this.#latestUrl,
      cards: store.cards(),
    });
  }
}
