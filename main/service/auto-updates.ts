import type { Copy, ServiceEvent } from '../../app/api.ts';
import { after, type Interval } from '../../app/schedule.ts';
import type { CopyStates } from './copy-states.ts';
import type { Entry, Library } from './library.ts';
import type { Runs } from './runs.ts';

/** The clock is read afresh each time, since timers stand still while a computer sleeps. */
const LOOK_EVERY_MS = 60_000;
const FIRST_LOOK_MS = 1000;
/** For a copy whose disk is unplugged, or whose site could not be reached. */
const TRY_AGAIN_MS = 60 * 60_000;

interface Started {
  /** The pages that had changed unseen before it began. */
  unseen: number;
  isPaused?: boolean;
}

/** Updates the copies that have a schedule, one at a time, and catches up on what fell due while the app was closed. */
export class AutoUpdates {
  readonly #started = new Map<string, Started>();
  #timer: NodeJS.Timeout;
  #isLooking = false;
  #isClosed = false;

  constructor(
    private readonly library: Library,
    private readonly states: CopyStates,
    private readonly runs: Runs,
  ) {
    this.#timer = setTimeout(() => this.#look(), FIRST_LOOK_MS).unref();
  }

  async set(id: string, every: Interval | undefined): Promise<void> {
    const { checkedAt } = await this.states.view(this.library.entry(id));
    this.library.amend(id, { schedule: every && { every, dueAt: after(checkedAt ?? Date.now(), every) } });
    await this.states.announce(id);
    void this.#look();
  }

  /** The events to pass on for this one. Nobody asked for a scheduled update, so its end is news only if pages changed. */
  filter(event: ServiceEvent): ServiceEvent[] {
    if (event.kind === 'removed') this.#started.delete(event.id);
    const started = event.kind === 'copy' && this.#started.get(event.copy.id);
    if (!started) return [event];
    const { id, name, unseen, outcome, progress, trouble } = event.copy;
    started.isPaused = progress?.phase === 'paused';
    if (!event.isEnding) return [event];
    this.#started.delete(id);
    if (trouble || (outcome?.failure && outcome.halt !== 'user' && outcome.failure.reason !== 'not-found'))
      this.#putOff(id, Date.now() + TRY_AGAIN_MS);
    void this.#look();
    const quiet = { ...event, isEnding: false };
    return unseen > started.unseen ? [quiet, { kind: 'news', id, name, pages: unseen }] : [quiet];
  }

  /** An update that is broken off goes on when the app next runs. */
  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    for (const id of this.#started.keys()) this.#putOff(id, Date.now());
  }

  async #look(): Promise<void> {
    if (this.#isLooking || this.#isClosed) return;
    this.#isLooking = true;
    clearTimeout(this.#timer);
    try {
      for (const entry of this.library.entries()) {
        // One that waits for the network or a sign-in does not hold up the others.
        if (this.#started.values().some(({ isPaused }) => !isPaused)) break;
        if (entry.schedule && entry.schedule.dueAt <= Date.now()) await this.#begin(entry, entry.schedule.every);
      }
    } catch (error) {
      if (!this.#isClosed) console.error(error);
    }
    this.#isLooking = false;
    if (!this.#isClosed) this.#timer = setTimeout(() => this.#look(), LOOK_EVERY_MS).unref();
  }

  async #begin(entry: Entry, every: Interval): Promise<void> {
    const { id } = entry;
    const copy = await this.states.view(entry);
    const now = Date.now();
    if (this.#isClosed) return;
    if (!isUpdatable(copy)) return this.#putOff(id, now + TRY_AGAIN_MS);
    // It may have been updated by hand, or by cron.
    const dueAt = after(copy.checkedAt ?? 0, every);
    if (dueAt > now && copy.status === 'idle' && !copy.outcome?.failure) return this.#putOff(id, dueAt);
    this.#putOff(id, after(now, every));
    this.#started.set(id, { unseen: copy.unseen });
    await this.runs.start(id, { kind: 'update' }).catch(() => {
      this.#started.delete(id);
      this.#putOff(id, this.#isClosed ? now : now + TRY_AGAIN_MS);
    });
  }

  #putOff(id: string, dueAt: number): void {
    const schedule = this.library.find(id)?.schedule;
    if (schedule) this.library.amend(id, { schedule: { ...schedule, dueAt } });
  }
}

/** A first copy that the user stopped is theirs to resume. */
const isUpdatable = ({ status, isUpdating, counts }: Copy): boolean =>
  counts.saved > 0 && (status === 'idle' || (status === 'interrupted' && isUpdating));
