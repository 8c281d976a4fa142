/** How much unused allowance is kept, in seconds' worth. */
const BURST_SECONDS = 0.1;

/** Counts the body bytes of all downloads, and says which of them a rate limit allows by now. */
export class Meter {
  received = 0;
  /** Bytes a second. */
  #rate: number | null = null;
  #allowed = 0;
  #countedAt = 0;

  setRate(rate: number | null): void {
    if (this.#rate === null) this.#allowed = this.received;
    this.#countedAt = performance.now();
    this.#rate = rate;
  }

  /** Whether the first `bytes` of those received may be used. */
  allows(bytes: number): boolean {
    if (this.#rate === null) return true;
    const now = performance.now();
    const earned = ((now - this.#countedAt) / 1000) * this.#rate;
    this.#allowed = Math.min(this.#allowed + earned, this.received + this.#rate * BURST_SECONDS);
    this.#countedAt = now;
    return bytes <= this.#allowed;
  }

  /** Counts bytes that arrived, and returns the new total. */
  add(bytes: number): number {
    this.allows(0);
    this.received += bytes;
    return this.received;
  }
}
