import { counted } from './wording.ts';

export const INTERVALS = ['daily', 'weekly', 'monthly'] as const;
export type Interval = (typeof INTERVALS)[number];

/** When the app updates a copy by itself. */
export interface Schedule {
  every: Interval;
  /** In ms since 1970. */
  dueAt: number;
}

/** One interval after `time`. A month after the 31st is the last day of a shorter one. */
export function after(time: number, every: Interval): number {
  const date = new Date(time);
  const day = date.getDate();
  if (every !== 'monthly') return date.setDate(day + (every === 'daily' ? 1 : 7));
  date.setMonth(date.getMonth() + 1);
  return date.getDate() === day ? date.getTime() : date.setDate(0);
}

export const unseenSentence = (pages: number): string => `${counted(pages, 'page')} changed since you last looked`;
