/** What the recorder and replay have to agree on. Both run this inside pages. */

/** The one global that replay adds. Rewritten scripts and pieces call it. */
export const RUNTIME = '__sitefold';

/** Loaders that keep code in `localStorage` ask for whatever they lack, which no recording could foresee. */
export const LARGEST_STORED_VALUE = 65_536;

const CLOCK_SLACK_MS = 15 * 60_000;

/** The time of asking or a random number, which a script adds only to get past caches. */
export function isCacheBuster(value: string, now: number): boolean {
  if (/^0\.\d{8,}$/.test(value)) return true;
  return /^\d{10}(\d{3})?$/.test(value) && Math.abs(Number(value.padEnd(13, '0')) - now) < CLOCK_SLACK_MS;
}
