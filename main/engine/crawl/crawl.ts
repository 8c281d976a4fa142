import type { Failure } from '../../../app/reasons.ts';
import { isUnreachable } from '../../../app/reasons.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Admitting } from '../admit/admission.ts';
import { Limits } from '../admit/limits.ts';
import { isTyped, Starts } from '../admit/starts.ts';
import { Committer, type Watcher } from '../commit/commit.ts';
import { Downloader, type DownloaderParts } from '../download/downloader.ts';
import type { Hosts, Slot } from '../download/hosts.ts';
import { Partials } from '../download/partials.ts';
import type { ResponseSource } from '../download/response.ts';
import { pageEncodingFor } from '../mirror/page-encoding.ts';
import { rescan } from '../mirror/relink.ts';
import type { Mirror } from '../mirror/staging.ts';
import type { Outcome } from '../process/outcome.ts';
import { Processor } from '../process/process.ts';
import type { Scanner } from '../scanner/scanner.ts';
import { hasListings, isListedFile } from '../sites/listed-files.ts';
import { type AddressRow, originOf } from '../store/rows.ts';
import { Activity, type Interruption } from './activity.ts';
import type { Errand } from './errand.ts';
import { Fetcher } from './fetcher.ts';
import { type BrowserAccess, Rendering } from './rendering.ts';
import { Scheduler, type Task } from './scheduler.ts';
import { Session } from './session.ts';
import { Sitemaps } from './sitemaps.ts';

/** What a crawl is lent. All of it outlives a pause. */
export interface CrawlParts extends Admitting, Mirror {
  scanner: Scanner;
  source: ResponseSource;
  hosts: Hosts;
  browser: BrowserAccess;
  watchers: Watcher[];
  /** Sees each outcome before its links are judged, and returns the one to commit. */
  beforeCommit(row: AddressRow, outcome: Outcome): Outcome;
  /** With one, the rest of the queue is left alone. */
  errand?: Errand;
  /** Work beside the crawl that needs the site. It is called now and then, and once more when the queue is empty. */
  lookAround?(downloader: Downloader, signal: AbortSignal): Promise<void>;
  /** Work that follows once the queue is empty. It goes on each time that what it has queued is fetched. */
  afterwards?(rendering: Rendering, signal: AbortSignal): AsyncGenerator<void>;
}

/** How long one look at the network answers for every request that fails. */
const PROBE_HOLDS_MS = 2000;

/**
 * One stretch of fetching, from the store's queue until that is empty or something halts it. It joins the stages, and
 * all that it knows beyond the store may be dropped, so pausing, changing the rules and resuming after a kill are one.
 */
export class Crawl {
  readonly activity = new Activity(() => this.#onChange());
  readonly #parts: CrawlParts;
  readonly #scheduler: Scheduler;
  readonly #downloader: Downloader;
  readonly #fetcher: Fetcher;
  readonly #committer: Committer;
  readonly #starts: Starts;
  readonly #limits: Limits;
  readonly #sitemaps: Sitemaps;
  readonly #rendering: Rendering;
  readonly #session: Session;
  readonly #over = Promise.withResolvers<void>();
  #stage: 'seeding' | 'starting' | 'copying' | 'checked' = 'seeding';
  #isLookingAround = false;
  #afterwards?: AsyncGenerator<void>;
  #probe?: { at: number; answers: Promise<boolean> };

  constructor(parts: CrawlParts) {
    const { store, staging, rules, admission, scanner, source, hosts } = parts;
    const { activity } = this;
    const admitting = { store, rules, admission };
    const holdsCredentials = (url: Address): boolean => source.client?.holdsCredentials(url) ?? false;
    this.#parts = parts;
    const partials = new Partials(staging);
    const processor = new Processor({
      rules,
      scanner,
      partials,
      spool: staging,
      isSignedIn: holdsCredentials,
      isListed: (row, type) => hasListings(rules.learned) && isListedFile(store, row, isPageType(type)),
      roomFor: (row) => this.#limits.ceilingFor(row),
      pageEncodingFor: (row, job) => pageEncodingFor(store, row, job),
      render: (...page) => this.#rendering.snapshot(...page),
    });
    const downloader = new Downloader({
      source,
      hosts,
      rules,
      robots: store.robots,
      signal: activity.signal,
      refusals: this.#refusals(),
    });
    const scheduler = new Scheduler({ addresses: store.addresses, queue: parts.errand ?? store.queue }, hosts, {
      work: (row, task, slot) => activity.track(() => this.#work(row, task, slot)),
      hasRoom: () => processor.hasRoom && this.#rendering.hasRoom && this.#limits.hasRoom,
      onSettled: (id) => (id === undefined ? this.#advance() : activity.announce(id)),
    });
    this.#session = new Session({ ...admitting, downloader, activity, holdsCredentials });
    this.#downloader = downloader;
    this.#scheduler = scheduler;
    this.#starts = new Starts(admitting, holdsCredentials);
    this.#limits = new Limits(admitting);
    this.#fetcher = new Fetcher({ store, staging, rules, downloader, processor, partials });
    this.#rendering = new Rendering({ ...admitting, staging, scheduler, activity, browser: parts.browser });
    this.#sitemaps = new Sitemaps({
      ...admitting,
      staging,
      downloader,
      activity,
      isCutOff: (...fault) => this.#isCutOff(...fault),
    });
    this.#committer = new Committer({
      ...admitting,
      staging,
      starts: this.#starts,
      limits: this.#limits,
    });
    this.#committer.watchers.push(...parts.watchers, (row, outcome) => {
      this.#limits.observe(row);
      this.#sitemaps.sniff(row, outcome);
      this.#session.observe(row, outcome);
      for (const origin of parts.errand?.followNeeds(row) ?? []) scheduler.wake(origin);
    });
    if (!parts.errand) this.#afterwards = parts.afterwards?.(this.#rendering, activity.signal);
  }

  /** Resolves once nothing is under way any more: with undefined if the queue ran out. */
  async run(): Promise<Interruption | undefined> {
    const { activity } = this;
    const { store, admission, errand } = this.#parts;
    admission.reset();
    admission.onQueued = (origin) => this.#scheduler.wake(origin);
    admission.onSitemap = () => this.#sitemaps.readPending();
    void activity.track(async () => {
      if (!errand)
        await this.#starts.seed((secure, plain) => this.#downloader.meansPlain(secure, plain), activity.signal);
      await this.#session.begin();
      this.#stage = errand ? 'checked' : 'starting';
      for (const origin of store.queue.origins()) this.#scheduler.wake(origin);
    });
    await this.#over.promise;
    admission.onQueued = () => {};
    this.#scheduler.close();
    await this.#rendering.close();
    if (activity.fault) throw activity.fault.error;
    return activity.interruption;
  }

  lookAround(): void {
    if (this.#isLookingAround || this.activity.signal.aborted || !this.#parts.lookAround) return;
    this.#isLookingAround = true;
    void this.activity.track(async () => {
      await this.#parts.lookAround?.(this.#downloader, this.activity.signal);
      this.#isLookingAround = false;
    });
  }

  /** The way of one queued address. */
  async #work(row: AddressRow, task: Task, slot: Slot): Promise<void> {
    const { store, admission, scanner } = this.#parts;
    const limit = this.#limits.exceededBy(row);
    if (limit) return void this.#committer.commit(row, { kind: 'skipped', url: row.url, failure: limit });
    // Handshakes overlap robots.txt, and stay ahead of a growing pace.
    if (isTyped(row)) scanner.warm();
    if (isTyped(row) || this.#scheduler.hasBacklog(row.origin)) this.#downloader.warm(row.origin, isTyped(row) ? 1 : 2);

    admission.underWay.set(row.id, row);
    const outcome = await this.#fetcher.fetch(row, task, slot);
    if (admission.underWay.get(row.id) === row) admission.underWay.delete(row.id);
    // The row stays queued when the fault is the network's, unless someone is waiting to hear what became of it.
    if (outcome.kind === 'failed' && isUnreachable(outcome.failure) && !this.#parts.errand)
      await this.#isCutOff(outcome.failure, row.url);
    if (this.activity.signal.aborted) return;
    if (row.override === 'act') store.addresses.markActed(row);
    for (const next of this.#committer.commit(row, this.#parts.beforeCommit(row, outcome))) {
      const headers = next.row.origin === originOf(outcome.url) && !next.again ? task.headers : undefined;
      this.#scheduler.hurry(next.row, { url: next.url, headers }, next.again);
    }
  }

  #refusals(): DownloaderParts['refusals'] {
    const { store, rules, source } = this.#parts;
    const isHome = (origin: string): boolean => rules.roots.some((root) => originOf(root) === origin);
    return {
      isHome,
      savedAt: (origin) => store.addresses.answeredAt(store.files.samplePages(origin, 1)[0] ?? null),
      onRecovered: (urls) => {
        for (const row of urls.flatMap((url) => store.addresses.leader(rules.keys.keyOf(url)) ?? [])) {
          if (!row.queued && row.state !== 'skipped') store.queue.add(row);
          this.#scheduler.wake(row.origin);
        }
      },
      onGivenUp: ({ url, failure }) => {
        if (failure.status === 403 && source.client?.holdsCredentials(url)) this.#session.lapse();
        else if (isHome(originOf(url))) this.activity.halt('refused', { ...failure, url });
      },
    };
  }

  /** Halts if no site of this copy answers any more, so that the queue is not spent on a dead network. */
  async #isCutOff(failure: Failure, url: Address): Promise<boolean> {
    const { signal } = this.activity;
    if (!this.#probe || Date.now() - this.#probe.at > PROBE_HOLDS_MS) {
      const probe = { at: Number.POSITIVE_INFINITY, answers: this.#downloader.anyAnswers(this.#parts.rules.roots) };
      void probe.answers.then(() => Object.assign(probe, { at: Date.now() }));
      this.#probe = probe;
    }
    if (!(await this.#probe.answers) && !signal.aborted) this.activity.halt('network-lost', { ...failure, url });
    return signal.aborted;
  }

  /** Pages arrive in any order, so one may prove nearer to the start than it seemed. Then so are its links. */
  async #spreadDepths(): Promise<void> {
    const { store, admission } = this.#parts;
    for (const id of admission.nearer.splice(0)) {
      const row = store.addresses.byId(id) as AddressRow;
      const target = row.state === 'saved' ? undefined : store.addresses.byId(row.redirectTo);
      if (target)
        admission.admit(target.url, {
          use: target.use,
          source: 'redirect',
          referrer: id,
          depth: row.depth,
          hops: target.hops,
        });
      const document = row.state === 'saved' ? await rescan(this.#parts, row) : undefined;
      if (document) admission.admitLinks(row, document.scan);
    }
  }

  #onChange(): void {
    if (!this.activity.signal.aborted) return this.#scheduler.resume();
    this.#scheduler.close();
    this.#advance();
  }

  #advance(): void {
    const { activity } = this;
    if (!activity.signal.aborted && this.#stage !== 'seeding') {
      if (this.#stage === 'starting' && this.#starts.settle()) {
        this.#stage = 'copying';
        // An archive lists its addresses itself.
        if (this.#parts.source.client) void activity.track(() => this.#sitemaps.discover());
      }
      if (this.#parts.admission.nearer.length > 0) void activity.track(() => this.#spreadDepths());
      if (activity.working === 0 && this.#scheduler.isIdle) this.#session.check();
      if (activity.working === 0 && this.#scheduler.isIdle && this.#stage !== 'checked') {
        this.#stage = 'checked';
        this.lookAround();
      }
      const afterwards = activity.working === 0 && this.#scheduler.isIdle && this.#afterwards;
      if (afterwards) {
        void activity.track(async () => {
          if ((await afterwards.next()).done) this.#afterwards = undefined;
        });
      }
    }
    if (activity.working === 0 && (activity.signal.aborted || this.#scheduler.isIdle)) this.#over.resolve();
  }
}
