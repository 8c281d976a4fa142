/** How long a request may be on its way between the page and the engine, in either direction. */
const IN_TRANSIT_MS = 1500;
/** A page that asks for one address more often than this is polling, not loading. */
const MOST_REPEATS = 3;

/** The requests that a page is still waiting for. */
export class Traffic {
  /** Goes up whenever a request that matters starts or ends. */
  changes = 0;
  /** When the engine last finished an answer. */
  answeredAt = performance.now();
  readonly failedFiles: string[] = [];
  readonly #files = new Map<string, string>();
  /** Requests that the engine is working on. */
  readonly #withEngine = new Set<string>();
  /** Until when each other request counts: the page does not report the end of a body that it never reads. */
  readonly #inTransit = new Map<string, number>();
  readonly #ignored = new Set<string>();
  readonly #timesAsked = new Map<string, number>();
  #wake: (() => void) | undefined;

  get awaitsEngine(): boolean {
    return this.#withEngine.size > 0;
  }

  get isIdle(): boolean {
    const now = performance.now();
    for (const [id, until] of this.#inTransit) if (until < now) this.#inTransit.delete(id);
    return !this.awaitsEngine && this.#inTransit.size === 0;
  }

  /** The page says that it has sent a request. This can come before or after `asked`. */
  sent(id: string, url: string): void {
    if (url.startsWith('file:')) this.#files.set(id, url);
    const times = (this.#timesAsked.get(url) ?? 0) + 1;
    this.#timesAsked.set(url, times);
    if (times > MOST_REPEATS || !/^(http|file)/.test(url)) {
      this.#ignored.add(id);
      return;
    }
    this.#inTransit.set(id, performance.now() + IN_TRANSIT_MS);
    this.#changed();
  }

  asked(id: string): void {
    if (!this.#ignored.has(id)) this.#withEngine.add(id);
  }

  answered(id: string): void {
    if (!this.#withEngine.delete(id)) return;
    this.answeredAt = performance.now();
    if (this.#inTransit.has(id)) this.#inTransit.set(id, this.answeredAt + IN_TRANSIT_MS);
    this.#changed();
  }

  /** The page has the whole response, or has given the request up. */
  ended(id: string): void {
    const wasPending = [this.#inTransit.delete(id), this.#withEngine.delete(id)].includes(true);
    if (wasPending) this.#changed();
  }

  failed(id: string): void {
    const file = this.#files.get(id);
    if (file) this.failedFiles.push(file);
    this.ended(id);
  }

  /** Stops waiting for the requests now under way. */
  giveUp(): void {
    this.#withEngine.clear();
    this.#inTransit.clear();
  }

  /** Settles at the next change, or soon anyway. */
  nextChange(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, 100);
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  #changed(): void {
    this.changes++;
    this.#wake?.();
  }
}
