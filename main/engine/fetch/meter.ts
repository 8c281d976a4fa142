const TICK_MS = 20;
/** How much unused allowance is kept, in seconds' worth. */
const BURST_SECONDS = 0.1;

/** Counts the body bytes of all downloads, and holds readers back to a rate. */
export class Meter {
  received = 0;
  /** Bytes a second. */
  #rate: number | null = null;
  /** How many of the bytes received the rate allows by now. */
  #allowed = 0;
  #countedAt = 0;
  #waiting: { mark: number; wake(): void }[] = [];
  #timer: NodeJS.Timeout | undefined;

  get limited(): boolean {
    return this.#rate !== null;
  }

  setRate(rate: number | null): void {
    if (this.#rate === null) this.#allowed = this.received;
    this.#countedAt = performance.now();
    this.#rate = rate;
    this.#tick();
  }

  /** Counts bytes that arrived, and returns their place in the line. */
  add(bytes: number): number {
    if (this.#rate !== null) this.#accrue(this.#rate);
    this.received += bytes;
    return this.received;
  }

  allows(mark: number): boolean {
    return this.#rate === null || mark <= this.#allowed;
  }

  wakeAt(mark: number, wake: () => void): void {
    this.#waiting.push({ mark, wake });
    this.#timer ??= setTimeout(() => this.#tick(), TICK_MS);
  }

  #accrue(rate: number): void {
    const now = performance.now();
    const earned = ((now - this.#countedAt) / 1000) * rate;
    this.#allowed = Math.min(this.#allowed + earned, this.received + rate * BURST_SECONDS);
    this.#countedAt = now;
  }

  #tick(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#rate !== null) this.#accrue(this.#rate);
    for (const { mark, wake } of this.#waiting.splice(0)) {
      if (this.allows(mark)) wake();
      else this.wakeAt(mark, wake);
    }
  }
}
