import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

/** The part of the queue that the user's actions asked for, with what those pages need. The rest goes on waiting. */
export class Errand {
  readonly #ids = new Map<string, Set<number>>();
  readonly #visited = new Set<number>();
  /** Whether the copy was whole before. What the errand leads to is then copied too, so that it is whole again. */
  readonly mayGoOn: boolean;

  constructor(private readonly store: Store) {
    this.mayGoOn = store.ledger.counts().waiting === 0;
  }

  /** Takes on every row that `act` queues. */
  collect(act: () => void): void {
    this.store.queue.onAdd = (row) => this.#add(row);
    try {
      act();
    } finally {
      this.store.queue.onAdd = undefined;
    }
  }

  get isDone(): boolean {
    return this.#ids.keys().every((origin) => this.next(origin, 1).length === 0);
  }

  /** As `Queue.next`. */
  next(origin: string, count: number): number[] {
    const ids = this.#ids.get(origin) ?? new Set();
    const due: number[] = [];
    for (const id of ids) {
      if (!this.store.addresses.byId(id)?.queued) ids.delete(id);
      else if (due.push(id) === count) break;
    }
    return due;
  }

  /** Takes on what a saved document needs in order to display, and returns the origins that have more to do. */
  followNeeds(document: AddressRow): Set<string> {
    const { documents, addresses } = this.store;
    const origins = new Set<string>();
    const pending = [document.id];
    for (const id of pending) {
      for (const target of documents.targetsOf(id).flatMap((target) => addresses.byId(target) ?? [])) {
        const row = addresses.destination(target);
        if (target.use === 'page' || this.#visited.has(row.id)) continue;
        this.#visited.add(row.id);
        if (row.queued) {
          this.#add(row);
          origins.add(row.origin);
        } else pending.push(row.id);
      }
    }
    return origins;
  }

  #add({ origin, id }: AddressRow): void {
    this.#ids.set(origin, (this.#ids.get(origin) ?? new Set<number>()).add(id));
  }
}
