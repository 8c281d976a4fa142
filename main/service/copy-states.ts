import type { Copy, ServiceEvent } from '../../app/api.ts';
import type { Counts, Progress } from '../../app/progress.ts';
import { type Entry, existingFolder, type Library, replacedRefusal } from './library.ts';
import type { QueryPool } from './query-pool.ts';
import { messageOf } from './refusals.ts';
import type { SecretStore } from './secret-store.ts';

/** How often a folder is read again, while a run has yet to find its title and icon or another process owns it. */
const LOOK_AGAIN_MS = 1500;
/** A rule change or an action is mostly over sooner, and the copy then never shows as running. */
const QUIET_MS = 400;

const NO_COUNTS: Counts = {
  saved: 0,
  pages: 0,
  bytes: 0,
  waiting: 0,
  duplicates: 0,
  rejected: 0,
  renamed: 0,
  sitemapDrops: 0,
  skipped: 0,
  failed: 0,
  broken: 0,
};

const ELSEWHERE = 'Another Sitefold is working on this copy. It will be back here when that one is done.';

interface Activity {
  showsFrom: number;
  lookedAt: number;
  progress?: Progress;
  /** The folder as last read. */
  copy?: Copy;
}

/** Puts together what the window sees of each copy, from its folder and its run, and reports changes. */
export class CopyStates {
  readonly #running = new Map<string, Activity>();
  readonly #troubles = new Map<string, string>();
  readonly #watched = new Map<string, NodeJS.Timeout>();
  /** Counts the runs that began or ended, since either makes a reading under way stale. */
  #turns = 0;
  #isClosed = false;

  constructor(
    private readonly library: Library,
    private readonly pool: QueryPool,
    private readonly secrets: SecretStore,
    private readonly emit: (event: ServiceEvent) => void,
  ) {}

  async view(entry: Entry): Promise<Copy> {
    let turns: number;
    let copy: Copy;
    do {
      turns = this.#turns;
      copy = await this.#read(entry);
    } while (turns !== this.#turns);
    const activity = this.#running.get(entry.id);
    if (!activity) return copy;
    activity.copy = copy;
    return withActivity(copy, activity);
  }

  async announce(id: string, isEnding = false): Promise<void> {
    const entry = this.library.find(id);
    const copy = entry && (await this.view(entry));
    if (copy && this.library.find(id) && !this.#isClosed) this.emit({ kind: 'copy', copy, isEnding });
  }

  began(id: string, isQuiet: boolean): void {
    const now = performance.now();
    this.#turns++;
    this.#troubles.delete(id);
    this.#running.set(id, { showsFrom: isQuiet ? now + QUIET_MS : 0, lookedAt: isQuiet ? 0 : now });
  }

  progressed(id: string, progress: Progress): void {
    const activity = this.#running.get(id);
    const now = performance.now();
    if (!activity) return;
    activity.progress = progress;
    if (now < activity.showsFrom) return;
    const { copy } = activity;
    if (copy) this.emit({ kind: 'copy', copy: withActivity(copy, activity) });
    if (!(copy?.title && copy.icon) && now - activity.lookedAt > LOOK_AGAIN_MS) {
      activity.lookedAt = now;
      void this.announce(id);
    }
  }

  ended(id: string, trouble?: string): void {
    this.#turns++;
    this.#running.delete(id);
    if (trouble) this.#troubles.set(id, trouble);
  }

  close(): void {
    this.#isClosed = true;
    for (const timer of this.#watched.values()) clearTimeout(timer);
  }

  async #read(entry: Entry): Promise<Copy> {
    const { id, folder, name } = entry;
    const known = {
      id,
      folder,
      progress: null,
      schedule: entry.schedule ?? null,
      secrets: this.secrets.summary({ id, folder }),
    };
    try {
      existingFolder(entry);
      const { isLocked, isInterrupted, ...facts } = await this.pool.brief((queries) =>
        queries.describeFolder(folder, entry.lookedAt),
      );
      if (facts.id !== id) throw replacedRefusal(folder);
      if (isLocked && !this.#running.has(id)) {
        this.#watch(id);
        return { ...facts, ...known, status: 'unavailable', trouble: ELSEWHERE };
      }
      const status = isInterrupted ? 'interrupted' : 'idle';
      return { ...facts, ...known, status, trouble: this.#troubles.get(id) ?? null };
    } catch (error) {
      const unknown = {
        url: '',
        title: null,
        icon: null,
        counts: NO_COUNTS,
        outcome: null,
        canUndo: false,
        canRedo: false,
        checkedAt: null,
        isUpdating: false,
        unseen: 0,
      };
      return { ...unknown, ...known, name, status: 'unavailable', trouble: messageOf(error) };
    }
  }

  #watch(id: string): void {
    if (this.#watched.has(id)) return;
    const lookAgain = (): void => {
      this.#watched.delete(id);
      void this.announce(id);
    };
    this.#watched.set(id, setTimeout(lookAgain, LOOK_AGAIN_MS).unref());
  }
}

function withActivity(copy: Copy, { progress, showsFrom }: Activity): Copy {
  if (performance.now() < showsFrom && copy.outcome) return copy;
  const { counts } = progress ?? copy;
  const starting: Progress = {
    phase: 'starting',
    updating: false,
    counts,
    elapsedMs: 0,
    receivedBytes: 0,
    finishedRequests: 0,
    cards: [],
  };
  return { ...copy, status: 'running', trouble: null, counts, progress: progress ?? starting };
}
