/** A cache that forgets its older half when full, which costs nothing on each hit. */
export class Recent<Key, Value> {
  readonly #half: number;
  #young = new Map<Key, Value>();
  #old = new Map<Key, Value>();

  constructor(size: number) {
    this.#half = size / 2;
  }

  get(key: Key): Value | undefined {
    const young = this.#young.get(key);
    if (young !== undefined) return young;
    const old = this.#old.get(key);
    if (old !== undefined) this.set(key, old);
    return old;
  }

  set(key: Key, value: Value): void {
    if (this.#young.size >= this.#half) [this.#old, this.#young] = [this.#young, new Map()];
    this.#young.set(key, value);
  }

  forget(isStale: (value: Value) => boolean): void {
    for (const half of [this.#young, this.#old]) for (const [key, value] of half) if (isStale(value)) half.delete(key);
  }

  clear(): void {
    this.#young.clear();
    this.#old.clear();
  }
}
