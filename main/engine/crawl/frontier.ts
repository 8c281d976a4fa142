import type { Address } from '../../../app/rules/url-key.ts';
import { originOf } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import type { Hosts } from './hosts.ts';

/** One address on its way. Nothing here is stored, so after a kill it simply starts again. */
export interface Task {
  id: number;
  /** Where a redirect within its key has led. */
  ask?: Address;
  redirects: number;
  failures: number;
  /** Refusals that our own pace caused, which do not count as failures. */
  refusals: number;
  /** What a page's script sent along. */
  headers?: Record<string, string>;
}

/** A place among an origin's requests. Giving it back twice does no harm. */
export interface Slot {
  release(): void;
  /** Releases it to the next request at once, without waiting for the event loop to turn. */
  passOn(): void;
  /** Whether other requests to the origin are under way. */
  isShared(): boolean;
}

interface Lane {
  origin: string;
  active: number;
  /** Redirects, retries and what a browser is waiting for. These pass a closed gate. */
  urgent: Task[];
  borrowers: ((slot: Slot) => void)[];
  /** The next ids in the store's queue, last first. */
  window: number[];
  drained: boolean;
}

export interface Worker {
  /** Deals with a task. It stays off the queue until this settles, and then for as long as `again` holds it. */
  visit(row: AddressRow, task: Task, slot: Slot): Promise<void>;
  /** Whether there is room for more. `Frontier.resume` is due when that changes. */
  hasRoom(): boolean;
}

const WINDOW = 128;
const MOST_IN_FLIGHT = 400;

export const newTask = (id: number): Task => ({ id, redirects: 0, failures: 0, refusals: 0 });

/** Hands out the store's queue, origin by origin, so that a slow host never holds up another. */
export class Frontier {
  readonly #store: Store;
  readonly #hosts: Hosts;
  readonly #worker: Worker;
  readonly #lanes = new Map<string, Lane>();
  /** Lanes that may have work and are not waiting for a slot of their own. */
  readonly #ready = new Set<Lane>();
  /** For each row that is out, the number of tasks that hold it. */
  readonly #held = new Map<number, number>();
  readonly #timers = new Set<NodeJS.Timeout>();
  #inFlight = 0;
  #scheduled = false;
  #closed = false;
  /** Told when a row is no longer out, and when a round of handing out is over. */
  onSettled: (id?: number) => void = () => {};

  constructor(store: Store, hosts: Hosts, worker: Worker) {
    this.#store = store;
    this.#hosts = hosts;
    this.#worker = worker;
  }

  get isIdle(): boolean {
    return this.#held.size === 0 && this.#ready.size === 0;
  }

  /** Wakes every origin that has a queue. It steps from one to the next, never reading a whole queue. */
  open(): void {
    const after = (origin: string): string | undefined =>
      this.#store.value('SELECT origin FROM addresses WHERE queued > 0 AND origin > ? ORDER BY origin LIMIT 1', origin);
    for (let origin = after(''); origin !== undefined; origin = after(origin)) this.wake(origin);
  }

  hasBacklog(origin: string): boolean {
    return this.#lane(origin).window.length > this.#hosts.at(origin).pacer.limit;
  }

  wake(origin: string): void {
    const lane = this.#lane(origin);
    lane.drained = false;
    this.#ready.add(lane);
    this.resume();
  }

  /** Puts a queued row before all others, unless it is already out. */
  hurry(row: AddressRow, headers?: Task['headers']): void {
    if (!this.#held.has(row.id)) this.again(row, { ...newTask(row.id), headers });
  }

  again(row: AddressRow, task: Task, delayMs = 0): void {
    if (this.#closed) return;
    this.#hold(task.id, 1);
    const enter = (): void => {
      const lane = this.#lane(task.ask ? originOf(task.ask) : row.origin);
      lane.urgent.push(task);
      this.#ready.add(lane);
      this.resume();
    };
    if (delayMs === 0) enter();
    else {
      const timer = setTimeout(() => {
        this.#timers.delete(timer);
        enter();
      }, delayMs);
      this.#timers.add(timer);
    }
  }

  /** A slot for a request that has no row, such as a sitemap's. */
  borrow(origin: string): Promise<Slot> {
    const lane = this.#lane(origin);
    if (this.#closed) return Promise.resolve(this.#slotIn(lane));
    this.#ready.add(lane);
    this.resume();
    return new Promise((resolve) => lane.borrowers.push(resolve));
  }

  /** Hands out work once the event loop has turned, so that a long run of skips cannot starve it. */
  resume(): void {
    if (this.#scheduled || this.#closed) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      for (const lane of [...this.#ready]) this.#handOut(lane);
      this.onSettled();
    });
  }

  close(): void {
    this.#closed = true;
    for (const timer of this.#timers) clearTimeout(timer);
    for (const lane of this.#lanes.values()) for (const lend of lane.borrowers.splice(0)) lend(this.#slotIn(lane));
  }

  #lane(origin: string): Lane {
    const lane = this.#lanes.get(origin) ?? {
      origin,
      active: 0,
      urgent: [],
      borrowers: [],
      window: [],
      drained: false,
    };
    this.#lanes.set(origin, lane);
    return lane;
  }

  #hold(id: number, change: 1 | -1): void {
    const count = (this.#held.get(id) ?? 0) + change;
    if (count > 0) this.#held.set(id, count);
    else this.#held.delete(id);
  }

  #handOut(lane: Lane): void {
    const { pacer } = this.#hosts.at(lane.origin);
    while (!this.#closed && lane.active < pacer.limit) {
      const lend = lane.borrowers.shift();
      if (lend) {
        lend(this.#slotIn(lane));
        continue;
      }
      let task = lane.urgent.shift();
      if (!task) {
        const isCrowded = this.#inFlight >= MOST_IN_FLIGHT;
        if (isCrowded || !this.#worker.hasRoom()) return;
        const id = this.#nextId(lane);
        if (id === undefined) break;
        task = newTask(id);
        this.#hold(id, 1);
      }
      this.#start(lane, task);
    }
    this.#ready.delete(lane);
  }

  #nextId(lane: Lane): number | undefined {
    for (;;) {
      if (lane.window.length === 0) {
        if (lane.drained) return undefined;
        const wanted = WINDOW + this.#held.size;
        const sql = 'SELECT id FROM addresses WHERE origin = ? AND queued > 0 ORDER BY queued, id LIMIT ?';
        const ids = this.#store.column<number>(sql, lane.origin, wanted);
        lane.drained = ids.length < wanted;
        lane.window = ids.filter((id) => !this.#held.has(id)).reverse();
      }
      const id = lane.window.pop();
      if (id !== undefined && !this.#held.has(id)) return id;
    }
  }

  #start(lane: Lane, task: Task): void {
    const row = this.#store.address(task.id);
    if (!row?.queued) {
      this.#hold(task.id, -1);
      return;
    }
    const slot = this.#slotIn(lane);
    void this.#worker.visit(row, task, slot).finally(() => {
      slot.release();
      this.#hold(task.id, -1);
      if (!this.#held.has(task.id)) this.onSettled(task.id);
      this.resume();
    });
  }

  #slotIn(lane: Lane): Slot {
    let released = false;
    lane.active++;
    this.#inFlight++;
    const release = (): void => {
      if (released) return;
      released = true;
      lane.active--;
      this.#inFlight--;
      this.#ready.add(lane);
      this.resume();
    };
    const passOn = (): void => {
      release();
      this.#handOut(lane);
    };
    return { release, passOn, isShared: () => lane.active > 1 };
  }
}
