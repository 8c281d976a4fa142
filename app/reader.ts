import { z } from 'zod';

const text = (most: number) => z.string().max(most);
const LONGEST_ADDRESS = 16_384;

/** What the reader's server says of one address. `url` is the original address, where it is known. */
const place = z.object({
  /** A `file` is saved, but a frame cannot show it. */
  kind: z.enum(['page', 'file', 'missing']),
  url: text(LONGEST_ADDRESS)
    .regex(/^https?:\/\//)
    .nullable(),
  waiting: z.boolean(),
  reason: text(64).nullable(),
});

/** What the reader's frame tells the window. A copied page can forge any of it, so none of it acts by itself. */
export const frameMessage = z.discriminatedUnion('say', [
  z.object({
    say: z.literal('arrived'),
    place,
    href: text(LONGEST_ADDRESS),
    how: z.enum(['push', 'replace', 'reload', 'traverse']),
  }),
  z.object({ say: z.literal('loaded') }),
  z.object({ say: z.literal('scrolled'), top: z.number() }),
  z.object({ say: z.literal('shortcut'), shortcut: z.enum(['back', 'forward', 'search']) }),
]);

export type Place = z.output<typeof place>;
export type FrameMessage = z.output<typeof frameMessage>;

/** What the window asks of a page that has loaded: to go back to a position, or to the first of some words. */
export type Reveal = { top: number } | { words: string };
