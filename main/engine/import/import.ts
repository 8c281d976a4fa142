import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../../app/errors.ts';
import type { LinkUse } from '../../../app/link-use.ts';
import type { Failure, Reason } from '../../../app/reasons.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Admitting } from '../admit/admission.ts';
import { makeFolder } from '../disk.ts';
import type { ResponseSource, SourceRequest } from '../download/response.ts';
import { BodyError } from '../fetch/faults.ts';
import { privatePath } from '../store/private-path.ts';
import type { Meta } from '../store/rows.ts';
import { Steps } from '../verify/steps.ts';
import { archiveAt, findingsIn, sizeOf } from './archive.ts';
import { replyOf } from './archived-reply.ts';
import type { Capture } from './capture.ts';
import { Catalog } from './catalog.ts';

/** These say how far to crawl, and what is in the archive has been crawled already. */
const LIMITS_OF_A_CRAWL: ReadonlySet<Reason | null> = new Set(['out-of-scope', 'depth', 'nested-too-deep']);

const USES: [RegExp, LinkUse][] = [
  [/^text\/css/i, 'style'],
  [/(?:java|ecma)script/i, 'script'],
  [/json|^(?:image|font|audio|video)\//i, 'asset'],
];

const useOf = ({ headers }: Capture): LinkUse =>
  USES.find(([type]) => type.test(headers['content-type'] ?? ''))?.[1] ?? 'page';

/** An archive in the place of the site. Its state is in the store, so an import goes on after a stop or a kill. */
export class Import implements ResponseSource {
  readonly #copy: Admitting;
  readonly #finishRound: () => void;
  readonly #spoolFolder: string;
  readonly #catalog: Catalog;
  #state: Meta['import'];
  #hasSwept = false;
  /** The share of the archive that has been read, until all of it has. */
  reading?: number = 0;

  constructor(dir: string, copy: Admitting, finishRound: () => void) {
    this.#copy = copy;
    this.#finishRound = finishRound;
    this.#state = copy.store.meta.get('import') as Meta['import'];
    this.#spoolFolder = privatePath(dir, 'import');
    this.#catalog = new Catalog((url) => copy.rules.keys.keyOf(url));
  }

  [Symbol.dispose](): void {
    this.#catalog[Symbol.dispose]();
    rmSync(this.#spoolFolder, { recursive: true, force: true });
  }

  /** Learns what the archive holds. Returns early once `signal` aborts. */
  async read(signal: AbortSignal): Promise<void> {
    const archive = archiveAt(this.#state.path);
    if (!archive) {
      throw new Refusal(
        'bad-input',
        `This copy is being imported from ${this.#state.path}, which is not there. Put it back, or update the copy from the site.`,
      );
    }
    const onProgress = (done: number, total: number): void => {
      this.reading = Math.min(1, done / total);
    };
    const steps = new Steps(sizeOf(archive), onProgress, signal);
    let spooled = 0;
    makeFolder(this.#spoolFolder);
    try {
      for await (const finding of findingsIn(archive, {
        signal,
        spool: () => join(this.#spoolFolder, String(spooled++)),
      })) {
        if ('read' in finding) await steps.take(finding.read);
        else this.#catalog.add(finding);
      }
    } catch (error) {
      if (signal.aborted) return;
      throw error;
    }
    this.#catalog.settle();
    this.#save({ damage: this.#catalog.damage });
    const { history } = this.#copy.store;
    if (!history.last()) history.begin('import', { at: this.#catalog.dateOf(1) });
    this.reading = undefined;
  }

  /** Whether `queueMore` will. */
  get hasMore(): boolean {
    return !this.#hasSwept || this.#catalog.dateOf(this.#state.round + 1) !== undefined;
  }

  async get({ url, method }: SourceRequest): ReturnType<ResponseSource['get']> {
    const capture = method === 'POST' ? undefined : this.#catalog.find(url, this.#state.round);
    if (!capture) return { failure: this.#absence() };
    try {
      return await replyOf(capture);
    } catch (error) {
      if (error instanceof BodyError) return { failure: error.failure };
      throw error;
    }
  }

  /** Called when the queue has run out. False once the import is whole. */
  async queueMore(): Promise<boolean> {
    if (!this.hasMore) {
      this.#save({ open: false });
      return false;
    }
    if (this.#hasSwept) this.#beginRound(this.#state.round + 1);
    else await this.#queueUnreached();
    this.#hasSwept = !this.#hasSwept;
    return true;
  }

  /** Each later round is an update, on the day of its captures, of the addresses that it has. */
  #beginRound(round: number): void {
    const { store, rules } = this.#copy;
    this.#finishRound();
    store.history.begin('update', { at: this.#catalog.dateOf(round) });
    this.#save({ round });
    for (const [url] of this.#catalog.addressesIn(round)) {
      const row = store.addresses.leader(rules.keys.keyOf(url));
      if (row && (row.state !== 'skipped' || row.reason === 'not-archived')) store.queue.add(row);
    }
  }

  /** What no link has led to is part of the archive all the same. */
  async #queueUnreached(): Promise<void> {
    const { store, rules, admission } = this.#copy;
    const steps = new Steps(0);
    for (const [url, capture] of this.#catalog.addressesIn(this.#state.round)) {
      await steps.take(0);
      let row = store.addresses.leader(rules.keys.keyOf(url));
      if (row && !LIMITS_OF_A_CRAWL.has(row.reason)) continue;
      const found = capture();
      if (found.status >= (row ? 400 : 300) || isRobotsFile(url)) continue;
      row ??= admission.admit(url, { use: useOf(found), source: 'link', referrer: null, depth: 0, hops: 0 });
      if (LIMITS_OF_A_CRAWL.has(row.reason) && rules.filters.verdict(url)?.admit !== false)
        store.queue.add(row, { override: 'include' });
    }
  }

  /** In a damaged archive, what is absent may have been lost. */
  #absence(): Failure {
    return this.#state.damage.length > 0
      ? { reason: 'archive-damaged', detail: 'it may have been in the lost part' }
      : { reason: 'not-archived' };
  }

  #save(change: Partial<Meta['import']>): void {
    this.#state = { ...this.#state, ...change };
    this.#copy.store.meta.set('import', this.#state);
  }
}

const isRobotsFile = (url: Address): boolean => new URL(url).pathname === '/robots.txt';
