import type { Progress } from '../../app/progress.ts';

export const SPEED_SECONDS = 60;

interface History {
  last: Progress;
  rates: number[];
}

const histories = new Map<string, History>();

export function recordSpeed(id: string, progress: Progress | null): void {
  if (!progress) return void histories.delete(id);
  const history = histories.get(id);
  if (!history || progress.elapsedMs < history.last.elapsedMs) {
    return void histories.set(id, { last: progress, rates: [] });
  }
  const seconds = (progress.elapsedMs - history.last.elapsedMs) / 1000;
  if (seconds < 0.9) return;
  const rate = Math.max(0, progress.receivedBytes - history.last.receivedBytes) / seconds;
  histories.set(id, { last: progress, rates: [...history.rates, rate].slice(-SPEED_SECONDS) });
}

/** Bytes a second over the last minute, oldest first. */
export const speedOf = (id: string): number[] => histories.get(id)?.rates ?? [];
