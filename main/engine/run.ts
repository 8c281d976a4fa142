import { Refusal } from '../../app/errors.ts';
import { usesNetwork } from '../../app/jobs.ts';
import type { Action, Halt, Progress, RunResult } from '../../app/progress.ts';
import type { Project, Settings } from '../../app/project.ts';
import type { Interruption } from './crawl/activity.ts';
import { Crawl } from './crawl/crawl.ts';
import { Errand } from './crawl/errand.ts';
import type { Rendering } from './crawl/rendering.ts';
import { Downloader } from './download/downloader.ts';
import { Hosts } from './download/hosts.ts';
import { networkSource, type ResponseSource } from './download/response.ts';
import { type Client, createClient } from './fetch/client.ts';
import { type Secrets, takeSecrets } from './fetch/secrets.ts';
import type { Import } from './import/import.ts';
import { readProject, writeProject } from './project.ts';
import type { OpenBrowser } from './render/devtools.ts';
import { perform } from './revise/actions.ts';
import { applyRules, changesOnlyPace } from './revise/apply.ts';
import { type Account, conclude, concludeOnFullDisk, fullDiskRefusal } from './revise/conclude.ts';
import { finishFolder, finishRound, linkUp } from './revise/finish.ts';
import { type Job, prepareJob } from './revise/jobs.ts';
import { cleanOldSecrets } from './revise/old-secrets.ts';
import { type OpenCopy, openCopy } from './revise/open-copy.ts';
import { noteSettings, settingsAfter } from './revise/undo.ts';
import { explainFault, isDiskFull } from './store/faults.ts';
import { lockProject } from './store/lock.ts';
import { FORMAT_VERSION } from './store/schema.ts';
import { Store } from './store/store.ts';
import { Watch } from './watch/watch.ts';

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
const ARCHIVE_READS_AT_ONCE = 16;
const NETWORK_RETRY_MS = 3000;
const REFUSED_RETRY_MS = 5 * 60_000;

/** Throws a `Refusal` if the project is busy or damaged. */
export const startRun = (options: RunOptions): Run => new Run(options);

/** Owns a project for one job: crawls it in stretches, makes the user's changes between them, and finishes the folder. */
export class Run {
  readonly done: Promise<RunResult>;
  readonly #options: RunOptions;
  readonly #account: Account;
  readonly #copy: OpenCopy;
  readonly #watch: Watch;
  readonly #hosts: Hosts;
  readonly #client: Client;
  #source: ResponseSource;
  #import?: Import;
  readonly #stopping = new AbortController();
  #project: Project;
  #secrets: Secrets;
  #crawl?: Crawl;
  #errand?: Errand;
  #phase: Progress['phase'] = 'starting';
  #pausedBy?: Halt;
  /** Changes that wait for the crawl to stand still. */
  readonly #changes: (() => Promise<void>)[] = [];
  #wake = (): void => {};
  #ticks = 0;
  #requests = 0;
  #latestUrl?: string;

  constructor(options: RunOptions) {
    const { dir, secrets, systemProxy } = options;
    this.#options = options;
    this.#account = { job: options.job, began: performance.now() };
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
    const settings = settingsAfter(store, options.job.kind, options.settings ?? this.#project.settings);
    this.#copy = openCopy(dir, store, options.scanThreads);
    this.#watch = new Watch(this.#copy, {
      attended: options.attended,
      // A fault in it ends the run, and is reported there.
      onKeys: () => void this.#betweenCrawls(() => this.#apply(this.#project.settings)).catch(() => {}),
      onLookDue: () => this.#crawl?.lookAround(),
    });
    this.#hosts = new Hosts(settings);
    const onPrivate = (allowed: boolean): void => store.meta.set('private', allowed);
    this.#client = createClient({ settings, secrets, systemProxy, allowPrivate: store.meta.get('private'), onPrivate });
    this.#source = networkSource(this.#client);
    const ticker = setInterval(() => this.#tick(), TICK_MS);
    this.done = this.#work(settings).finally(async () => {
      clearInterval(ticker);
      const closing = Promise.all([this.#client.close(), this.#copy.scanner.close(), this.#copy.staging.close()]);
      this.#import?.[Symbol.dispose]();
      store.close();
      unlock();
      await closing;
    });
  }

  pause(): void {
    this.#pausedBy = 'user';
    this.#crawl?.activity.halt();
  }

  resume(): void {
    if (this.#errand && !this.#pausedBy)
      void this.#betweenCrawls(async () => {
        this.#errand = undefined;
      });
    this.#pausedBy = undefined;
    this.#wake();
  }

  stop(): void {
    this.#stopping.abort();
    this.#crawl?.activity.halt();
    this.#wake();
  }

  rename(name: string): void {
    this.#save({ ...this.#project, name });
  }

  async configure(settings: Settings): Promise<void> {
    const onlyPace =
      changesOnlyPace(this.#project.settings, settings) && this.#crawl !== undefined && this.#changes.length === 0;
    noteSettings(this.#copy.store, this.#project.settings, settings);
    this.#save({ ...this.#project, settings });
    this.#client.configure(settings);
    this.#hosts.configure(settings);
    if (!onlyPace) return this.#betweenCrawls(() => this.#apply(settings));
    this.#copy.rules.settings = settings;
  }

  async act(action: Action): Promise<void> {
    if (action.kind === 'dismiss' && this.#crawl) perform(this.#copy, action);
    else await this.#betweenCrawls(async () => this.#perform(action));
  }

  setSecrets(secrets: Secrets): Promise<void> {
    return this.#betweenCrawls(async () => {
      this.#secrets = secrets;
      this.#client.setSecrets(secrets);
      perform(this.#copy, { kind: 'signed-in' });
      if (this.#pausedBy === 'signed-out') this.#pausedBy = undefined;
    });
  }

  #perform(action: Action): void {
    const act = (): void => perform(this.#copy, action);
    if (this.#errand) this.#errand.collect(act);
    else act();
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
      this.#crawl?.activity.halt();
      this.#wake();
    });
  }

  async #apply(settings: Settings): Promise<void> {
    const { store, rules, admission } = this.#copy;
    await rules.use(settings, store.addresses.roots(), store.meta.get('learned'));
    admission.reset();
    if (applyRules(this.#copy)) this.#watch.review();
  }

  async #work(settings: Settings): Promise<RunResult> {
    const { store, staging } = this.#copy;
    const { job, actions = [], dir } = this.#options;
    const lastRun = store.history.last()?.id;
    try {
      staging.recover();
      cleanOldSecrets(this.#copy, takeSecrets(this.#project.settings, this.#secrets).secrets);
      const before = takeSecrets(this.#project.settings, this.#secrets).settings;
      this.#save({ ...this.#project, format: FORMAT_VERSION, settings });
      await this.#copy.rules.use(settings, store.addresses.roots(), store.meta.get('learned'));
      this.#account.left = prepareJob(this.#copy, job);
      if (job.kind === 'update') noteSettings(store, before, settings);
      await this.#apply(settings);
      // A copy with nothing saved has no rest to leave alone.
      if (job.kind === 'errand' && store.ledger.counts().saved > 0) this.#errand = new Errand(store);
      for (const action of actions) this.#perform(action);
      // What can be rebuilt from the store does not wait for the site.
      if (job.kind === 'repair') await linkUp(this.#copy, false);
      if (usesNetwork(job) && store.meta.get('import')?.open) await this.#openArchive();
      this.#noteUpdate();
      let interruption: Interruption | undefined;
      // A change that arrives while the links are being mended needs another round.
      do {
        interruption = await this.#crawlUntilDone();
        this.#phase = 'linking';
        this.#noteUpdate();
        await finishFolder(this.#copy);
      } while (this.#changes.length > 0);
      this.#watch.cards.settle(dir);
      return conclude(this.#copy, this.#account, interruption);
    } catch (error) {
      if (isDiskFull(error) && usesNetwork(job)) return await concludeOnFullDisk(this.#copy, this.#account);
      if (isDiskFull(error)) throw fullDiskRefusal(store, lastRun);
      throw explainFault(error, dir);
    } finally {
      this.#reportSecrets();
    }
  }

  async #openArchive(): Promise<void> {
    const { Import } = await import('./import/import.ts');
    this.#import = new Import(this.#options.dir, this.#copy, () => finishRound(this.#copy));
    this.#source = this.#import;
    this.#hosts.configure({ ...this.#copy.rules.settings, gentle: false, connections: ARCHIVE_READS_AT_ONCE });
    await this.#import.read(this.#stopping.signal);
  }

  #noteUpdate(): void {
    const { history } = this.#copy.store;
    if (usesNetwork(this.#options.job) && history.isUpdating && !this.#import) this.#account.update = history.current();
  }

  async #crawlUntilDone(): Promise<Interruption | undefined> {
    const { store, staging } = this.#copy;
    let interruption: Interruption | undefined;
    for (;;) {
      for (let change = this.#changes.shift(); change; change = this.#changes.shift()) await change();
      staging.commit();
      if (!usesNetwork(this.#options.job)) return void (await this.#watch.look());
      if (this.#stopping.signal.aborted) return this.#pausedBy && interruption?.halt ? interruption : { halt: 'user' };
      if (this.#pausedBy) {
        await this.#waitWhilePaused();
        continue;
      }
      if (this.#hasNothingToFetch()) return undefined;
      store.cards.withdraw('signed-out');
      this.#phase = 'copying';
      this.#crawl = this.#newCrawl();
      interruption = await this.#crawl.run().finally(() => {
        this.#crawl = undefined;
      });
      const halt = interruption?.halt;
      if (!interruption && this.#errand?.mayGoOn && store.ledger.counts().waiting > 0) {
        this.#errand = undefined;
        continue;
      }
      if (!interruption && !this.#errand && (await this.#import?.queueMore())) continue;
      const isWorthWaiting =
        this.#options.attended &&
        this.#options.job.kind !== 'repair' &&
        (halt === 'network-lost' || halt === 'signed-out' || halt === 'refused');
      if (isWorthWaiting) this.#pausedBy ??= halt;
      else if (halt || (!interruption && this.#changes.length === 0)) return interruption;
    }
  }

  #hasNothingToFetch(): boolean {
    return (
      this.#errand?.isDone ??
      (this.#options.job.kind === 'repair' &&
        this.#copy.store.queue.origins().next().done === true &&
        this.#copy.store.sitemaps.unread(1).length === 0)
    );
  }

  #newCrawl(): Crawl {
    return new Crawl({
      errand: this.#errand,
      ...this.#copy,
      source: this.#source,
      hosts: this.#hosts,
      browser: { openBrowser: this.#options.openBrowser, secrets: () => this.#client.secrets() },
      afterwards: (rendering, signal) => this.#checkUp(rendering, signal),
      lookAround: (...site) => this.#watch.look(...site),
      beforeCommit: (row, outcome) => this.#watch.beforeCommit(row, outcome),
      watchers: [
        (row, outcome) => {
          this.#requests++;
          this.#latestUrl = outcome.url;
          this.#watch.afterCommit(row, outcome);
        },
      ],
    });
  }

  async *#checkUp(rendering: Rendering, signal: AbortSignal): AsyncGenerator<void> {
    const copy = this.#copy;
    if (!this.#options.openBrowser || copy.rules.settings.render === 'never' || this.#import?.hasMore) return;
    const { Checkup } = await import('./replay/checkup.ts');
    const onStart = (): void => {
      this.#phase = 'checking';
    };
    const linkUpNow = (): Promise<void> => linkUp(copy, false).finally(() => copy.admission.reset());
    // What is opened has to be what the folder will show.
    if (copy.store.offers.unjudged().length > 0) await linkUpNow();
    yield* new Checkup({ ...copy, dir: this.#options.dir, rendering, signal, onStart, linkUp: linkUpNow }).steps();
  }

  async #waitWhilePaused(): Promise<void> {
    this.#phase = 'paused';
    this.#report();
    const probe = new AbortController();
    const lookForNetwork = async (): Promise<void> => {
      const { store, rules } = this.#copy;
      const parts = { source: this.#source, hosts: this.#hosts, robots: store.robots, rules, signal: probe.signal };
      const isBack = await new Downloader(parts).anyAnswers(rules.roots);
      if (isBack && !probe.signal.aborted && this.#pausedBy === 'network-lost') this.#pausedBy = undefined;
      if (!probe.signal.aborted) this.#wake();
    };
    const timer =
      this.#pausedBy === 'network-lost'
        ? setTimeout(lookForNetwork, NETWORK_RETRY_MS)
        : this.#pausedBy === 'refused'
          ? setTimeout(() => this.resume(), REFUSED_RETRY_MS)
          : undefined;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
    });
    clearTimeout(timer);
    probe.abort();
  }

  #tick(): void {
    const crawl = this.#crawl;
    try {
      if (crawl && !crawl.activity.fault) {
        if (this.#ticks++ % TICKS_PER_LOOK_AROUND === 0) {
          this.#watch.cards.checkDisk(this.#options.dir);
          this.#reportSecrets();
          crawl.lookAround();
        }
        this.#copy.staging.commit();
      }
      this.#report();
    } catch (error) {
      crawl?.activity.fail(error);
    }
  }

  #reportSecrets(): void {
    const secrets = this.#client.secrets();
    if (JSON.stringify(secrets) !== JSON.stringify(this.#secrets)) this.#options.onSecrets(secrets);
    this.#secrets = secrets;
  }

  #report(): void {
    const { store } = this.#copy;
    this.#options.onProgress({
      phase: this.#phase,
      updating: this.#account.update !== undefined,
      pausedBy: this.#phase === 'paused' ? this.#pausedBy : undefined,
      counts: store.ledger.counts(),
      elapsedMs: performance.now() - this.#account.began,
      receivedBytes: this.#client.receivedBytes,
      finishedRequests: this.#requests,
      wait: this.#phase === 'copying' ? this.#hosts.longestWait() : undefined,
      readingArchive: this.#import?.reading,
      latestUrl: this.#latestUrl,
      cards: store.cards.open(),
    });
  }
}
