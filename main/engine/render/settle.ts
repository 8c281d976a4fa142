import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent } from './in-page/agent.ts';
import type { Traffic } from './traffic.ts';

export type AskPage = <Name extends keyof Agent>(
  name: Name,
  ...values: Parameters<Agent[Name]>
) => Promise<Awaited<ReturnType<Agent[Name]>>>;

export interface Limits {
  /** A page that does not respond for this long, and is not waiting for the engine, has hung. */
  hungMs: number;
  /** The page's own time: running, scrolling and waiting for timers. */
  workMs: number;
  /** Waiting for a request when no other is being answered, as with a long poll. */
  stalledMs: number;
  /** All waiting for the engine, which may be pacing itself. */
  waitMs: number;
}

export const LIMITS: Limits = { hungMs: 15_000, workMs: 15_000, stalledMs: 20_000, waitMs: 120_000 };

/** How far the page's clock may be wound on. Each frame that changes the document uses a step, so animation ends too. */
const AFTER_LOAD = { skipMs: 3800, stepMs: 100, quietLooks: 2 };
/** A page that has its text already is not waited for as long, which would only set off its polling. */
const GLANCE_AFTER_LOAD = { ...AFTER_LOAD, skipMs: 1500 };
const WHILE_EMPTY = { skipMs: 10_000, stepMs: 500, quietLooks: 1 };
const AFTER_SCROLL = { skipMs: 500, stepMs: 250, quietLooks: 1 };
/** Requests that lead to further requests, time after time, are a feed or a poll. */
const MOST_WAVES = 25;
/** In how many steps a long page is scrolled through. What it waits to see on screen is visited either way. */
const SCREENS = { snapshot: 40, glance: 4 };
const BLANK_LOOKS = 15;
/** About as much as "Loading, please wait". */
const PLACEHOLDER_SUBSTANCE = 30;

/** Ways to wait for a page, which share one allowance of time. */
function waiter(ask: AskPage, traffic: Traffic, limits: Limits) {
  const startedAt = performance.now();
  let waitedMs = 0;
  let isLoaded = false;
  const hasTime = (): boolean => performance.now() - startedAt - waitedMs < limits.workMs && waitedMs < limits.waitMs;

  async function requestsAnswered(): Promise<void> {
    const since = performance.now();
    while (!traffic.isIdle && hasTime()) {
      const [before, wasEngine] = [performance.now(), traffic.awaitsEngine];
      // Until the document is parsed there is nothing to save, so only the engine's own timeout applies.
      if (isLoaded && before - Math.max(since, traffic.answeredAt) > limits.stalledMs) return traffic.giveUp();
      await traffic.nextChange();
      if (wasEngine) waitedMs += performance.now() - before;
    }
  }

  async function calm({ skipMs, stepMs, quietLooks }: typeof AFTER_LOAD): Promise<void> {
    let [budget, waves, quiet] = [skipMs, 0, 0];
    while (quiet < quietLooks && waves < MOST_WAVES && hasTime()) {
      const changes = traffic.changes;
      const state = await ask('look');
      isLoaded = state !== 'loading';
      if (!traffic.isIdle || traffic.changes !== changes) {
        await requestsAnswered();
        if (isLoaded) waves++;
        quiet = 0;
      } else if (state === 'loading' || state === 'waiting') {
        quiet = 0;
      } else {
        const skipped = budget > 0 ? await ask('skip', stepMs, state === 'changed' ? null : budget) : 0;
        budget -= skipped;
        quiet = skipped || !traffic.isIdle ? 0 : quiet + 1;
      }
    }
  }

  return { calm, hasTime, isLoaded: () => isLoaded };
}

/** Waits for what a press has set off. */
export const settleAfterPress = (ask: AskPage, traffic: Traffic, limits: Limits): Promise<void> =>
  waiter(ask, traffic, limits).calm(AFTER_SCROLL);

/** Waits until the page has nothing more to show, within the limits. False if it never even finished loading. */
export async function settle(
  ask: AskPage,
  traffic: Traffic,
  limits: Limits,
  isLeaving: () => boolean,
  isForSnapshot: boolean,
): Promise<boolean> {
  const { calm, hasTime, isLoaded } = waiter(ask, traffic, limits);
  await calm(isForSnapshot ? AFTER_LOAD : GLANCE_AFTER_LOAD);
  if (!isLeaving() && (await ask('substance')) < PLACEHOLDER_SUBSTANCE) {
    await ask('includeLongTimers');
    await calm(WHILE_EMPTY);
  }
  // A blank page may be waiting for something that gives no sign.
  for (let looks = 0; looks < BLANK_LOOKS && hasTime() && !isLeaving() && (await ask('substance')) === 0; looks++) {
    await sleep(100);
    await calm(AFTER_SCROLL);
  }
  while (hasTime() && (await ask('scroll', isForSnapshot ? SCREENS.snapshot : SCREENS.glance)))
    await calm(AFTER_SCROLL);
  return isLoaded();
}
