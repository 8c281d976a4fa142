import type { Address } from '../../../app/rules/url-key.ts';
import type { Hosts, Slot } from '../download/hosts.ts';
import { type AddressRow, originOf } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

/** One address on its way. Nothing here is stored, so after a kill it simply starts again. */
export interface Task {
  id: number;
  /** The address to ask for, where it is not the row's own. */
  url?: Address;
  /** What a page's script sent along. */
  headers?: Record<string, string>;
}

interface Lane {
  origin: string;
  /** Redirects, and what a browser is waiting for. These pass a worker that has no room. */
  urgent: Task[];
  /** The next ids in the store's queue, last first. */
  window: number[];
  drained: boolean;
}

export interface Worker {
  /** The row is not handed out again until this settles. */
  work(row: AddressRow, task: Task, slot: Slot): Promise<unknown>;
  /** `Scheduler.resume` is due when this changes. */
  hasRoom(): boolean;
  /** Told when a row is no longer out and, without one, when a round of handing out is over. */
  onSettled(id?: number): void;
}

const WINDOW = 128;
const MOST_IN_FLIGHT = 400;

/** Hands out the store's queue as each origin has a slot free, so that a slow host never holds up another. */
export class Scheduler {
  readonly #lanes = new Map<string, Lane>();
  /** Lanes that may have work and are not waiting for a slot of their own. */
  readonly #ready = new Set<Lane>();
  /** For each row that is out, the number of tasks that hold it. */
  readonly #held = new Map<number, number>();
  #isDue = false;
  #isClosed = false;

  constructor(
    private readonly store: Pick<Store, 'addresses'> & { queue: Pick<Store['queue'], 'next'> },
    private readonly hosts: Hosts,
    private readonly worker: Worker,
  ) {
    hosts.onRoom = (origin, atOnce) => {
      const lane = this.#lanes.get(origin);
      if (lane) this.#ready.add(lane);
      if (lane && atOnce) this.#handOut(lane);
      this.resume();
    };
  }

  get isIdle(): boolean {
    return this.#held.size === 0 && this.#ready.size === 0;
  }

  hasBacklog(origin: string): boolean {
    return this.#lane(origin).window.length > this.hosts.at(origin).pacer.limit;
  }

  /** Says that an origin has new rows in the queue. */
  wake(origin: string): void {
    const lane = this.#lane(origin);
    lane.drained = false;
    this.#ready.add(lane);
    this.resume();
  }

  /** Puts a queued row before all others, unless it is already out and is not to go `again`. */
  hurry(row: AddressRow, task: Omit<Task, 'id'> = {}, again = false): void {
    if (this.#isClosed || (this.#held.has(row.id) && !again)) return;
    const lane = this.#lane(task.url ? originOf(task.url) : row.origin);
    this.#hold(row.id, 1);
    lane.urgent.push({ ...task, id: row.id });
    this.#ready.add(lane);
    this.resume();
  }

  /** Hands out work once the event loop has turned, so that a long run of skips cannot starve it. */
  resume(): void {
    if (this.#isDue || this.#isClosed) return;
    this.#isDue = true;
    setImmediate(() => {
      this.#isDue = false;
      for (const lane of [...this.#ready]) this.#handOut(lane);
      this.worker.onSettled();
    });
  }

  close(): void {
    this.#isClosed = true;
  }

  #lane(origin: string): Lane {
    const lane = this.#lanes.get(origin) ?? { origin, urgent: [], window: [], drained: false };
    this.#lanes.set(origin, lane);
    return lane;
  }

  #hold(id: number, change: 1 | -1): void {
    const count = (this.#held.get(id) ?? 0) + change;
    if (count > 0) this.#held.set(id, count);
    else this.#held.delete(id);
  }

  #handOut(lane: Lane): void {
    const host = this.hosts.at(lane.origin);
    while (!this.#isClosed && host.hasRoom) {
      let task = lane.urgent.shift();
      if (!task) {
        if (this.hosts.active >= MOST_IN_FLIGHT || !this.worker.hasRoom()) return;
        const id = this.#nextId(lane);
        if (id === undefined) break;
        task = { id };
        this.#hold(id, 1);
      }
      const row = this.store.addresses.byId(task.id);
      if (row?.queued) this.#start(row, task, host.takeSlot());
      else this.#hold(task.id, -1);
    }
    this.#ready.delete(lane);
  }

  #nextId(lane: Lane): number | undefined {
    for (;;) {
      if (lane.window.length === 0) {
        if (lane.drained) return undefined;
        const wanted = WINDOW + this.#held.size;
        const ids = this.store.queue.next(lane.origin, wanted);
        lane.drained = ids.length < wanted;
        lane.window = ids.filter((id) => !this.#held.has(id)).reverse();
      }
      const id = lane.window.pop();
      if (id !== undefined && !this.#held.has(id)) return id;
    }
  }

  #start(row: AddressRow, task: Task, slot: Slot): void {
    void this.worker.work(row, task, slot).finally(() => {
      slot.release();
      this.#hold(task.id, -1);
      if (!this.#held.has(task.id)) this.worker.onSettled(task.id);
      // It may have been queued again while it was out.
      if (row.queued && !this.#isClosed) this.wake(row.origin);
      this.resume();
    });
  }
}
