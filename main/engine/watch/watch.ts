import type { Admitting } from '../admit/admission.ts';
import type { Downloader } from '../download/downloader.ts';
import type { Mirror } from '../mirror/staging.ts';
import type { Outcome } from '../process/outcome.ts';
import type { AddressRow } from '../store/rows.ts';
import { CanonicalWatch } from './canonical.ts';
import { CardWatch } from './cards.ts';
import { EndlessWatch } from './endless.ts';
import { screenLinkedFile } from './linked-files.ts';
import { MergeCheck } from './merge-check.ts';
import { pageIn } from './pages.ts';
import { Recognition } from './recognition.ts';
import { SessionWatch } from './sessions.ts';

export interface WatchHooks {
  /** Someone is there to see a warning. */
  attended: boolean;
  /** Keys have been learned, which the rules must now be applied with. */
  onKeys(): void;
  /** `look` has something to do that should not wait. */
  onLookDue(): void;
}

/** All that a run learns from its outcomes: which application it is copying, and what is clutter there. */
export class Watch {
  readonly cards: CardWatch;
  readonly #recognition: Recognition;
  readonly #sessions: SessionWatch;
  readonly #canonical: CanonicalWatch;
  readonly #merges: MergeCheck;
  #endless?: EndlessWatch;
  #isFirst = true;
  #keysAreDue = false;

  constructor(
    private readonly copy: Admitting & Mirror,
    private readonly hooks: WatchHooks,
  ) {
    this.cards = new CardWatch(copy.store.cards, copy.rules);
    this.#recognition = new Recognition(copy);
    this.#sessions = new SessionWatch(copy);
    this.#canonical = new CanonicalWatch(copy);
    this.#merges = new MergeCheck(copy, hooks.attended);
  }

  /** Returns the outcome to commit. */
  beforeCommit(row: AddressRow, arrived: Outcome): Outcome {
    const outcome = screenLinkedFile(this.copy, row, arrived);
    this.#isFirst = row.state === 'waiting';
    this.#recognition.beforeCommit(row, outcome);
    return outcome;
  }

  afterCommit(row: AddressRow, outcome: Outcome): void {
    this.#endless ??= new EndlessWatch(this.copy);
    this.#endless.observe(row, outcome, this.#isFirst);
    this.#recognition.afterCommit(row, outcome);
    const page = pageIn(outcome);
    if (!page) return;
    const isUnderTest = this.#sessions.observe(row, page);
    if (isUnderTest) this.hooks.onLookDue();
    if (row.state === 'saved' && this.#isFirst) this.#canonical.observe(row, page);
    if (this.copy.rules.learned.sessionKeys.length > 0) this.#announceKeys();
    if (row.state === 'saved' && !isUnderTest && !this.#keysAreDue) this.cards.observe(row, page.source.bytes);
  }

  /** The checks that need the site. Without a `downloader`, those that can do without. */
  async look(downloader?: Downloader, signal?: AbortSignal): Promise<void> {
    if (downloader) await this.#sessions.test(downloader);
    this.#announceKeys();
    await this.#merges.look(downloader, signal);
    this.#announceKeys();
  }

  /** After a change of rules. */
  review(): void {
    this.#keysAreDue = false;
    this.#endless?.review();
    this.cards.review();
    this.#merges.startAgain();
  }

  #announceKeys(): void {
    if (this.#keysAreDue || !this.copy.store.meta.get('keysAreStale')) return;
    this.#keysAreDue = true;
    this.hooks.onKeys();
  }
}
