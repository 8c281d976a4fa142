import type { FrameMessage, Place, Reveal } from '../../app/reader.ts';

export interface Stop {
  /** On the reader's origin. */
  href: string;
  /** Unknown until the frame has been there. */
  place?: Place;
  reveal?: Reveal;
}

/** The reader's history. The frame's own is out of reach, and is mixed up with the window's. */
export interface Trail {
  stops: Stop[];
  at: number;
  /** The window has sent the frame to the current stop, and it has not arrived yet. */
  expected: boolean;
}

export type Arrival = Extract<FrameMessage, { say: 'arrived' }>;

/** A page that moves on without end cannot fill the memory. */
const MOST_STOPS = 200;

export const NO_TRAIL: Trail = { stops: [], at: -1, expected: false };

export function extended({ stops, at }: Trail, stop: Stop, expected: boolean): Trail {
  const kept = [...stops.slice(0, at + 1), stop].slice(-MOST_STOPS);
  return { stops: kept, at: kept.length - 1, expected };
}

export function arrived(trail: Trail, { href, place, how }: Arrival): Trail {
  const { stops, at, expected } = trail;
  // The browser's own Back and Forward move the frame too.
  const traversed = how === 'traverse' ? [at - 1, at + 1].find((index) => stops[index]?.href === href) : undefined;
  const index = traversed ?? at;
  const isNewStop = !expected && how === 'push' && stops[at]?.href !== href;
  if (isNewStop || !stops[index]) return extended(trail, { href, place }, false);
  return { stops: stops.with(index, { href, place }), at: index, expected: false };
}
