import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Rendered, Renderer } from '../render/renderer.ts';
import type { Snapshot, Wishes } from '../render/visit.ts';
import { screenshotsOf } from '../store/private-path.ts';
import type { AddressRow } from '../store/rows.ts';
import { type Difference, differenceOf, readAlike } from './differences.ts';

export interface ProofParts {
  dir: string;
  renderer: Pick<Renderer, 'render'>;
  /** Opens a saved page at its original address. */
  openLive(row: AddressRow, wishes: Wishes): Promise<Rendered>;
  signal?: AbortSignal;
}

export interface Finding {
  /** Undefined if the page passes. */
  difference?: Difference;
  missed: Snapshot['sight']['missed'];
}

export const wasSeen = (rendered: Rendered): rendered is Snapshot =>
  typeof rendered === 'object' && 'sight' in rendered;

const NOTHING_SEEN = {
  sight: { text: '', pictures: 0, errors: [], isReplayed: false, missed: [] },
  loads: [],
  failedFiles: [],
};

const LACKS_AN_ANSWER = { lacks: { words: 0, pictures: 0, loads: 1, errors: 0 }, isDestroyed: false };

/** Opens a page from the folder with no network, as a double-click would, and compares it with the page at its address. */
export class Proof {
  constructor(private readonly parts: ProofParts) {}

  /** Undefined where the browser could not tell. A page that is `frozen` has no scripts, and is held to its content alone. */
  async check(row: AddressRow, isFrozen: boolean, seenLive?: Snapshot): Promise<Finding | 'no-browser' | undefined> {
    const live = seenLive ?? (await this.parts.openLive(row, { skipSnapshot: true }));
    if (!wasSeen(live)) return live === 'no-browser' ? live : undefined;
    // A page that only sends its visitor on has nothing to compare.
    if (live.isForwarding) return { missed: [] };
    const copy = await this.#openFile(row, {});
    if (!wasSeen(copy) && (copy === 'no-browser' || !copy.failure.detail?.startsWith('The page'))) return undefined;
    const seen = wasSeen(copy) ? copy : NOTHING_SEEN;
    const difference = differenceOf(live, seen);
    const passes = isFrozen && !difference?.isDestroyed && !difference?.lacks.pictures;
    const { missed } = seen.sight;
    if (difference && !passes) return { difference, missed };
    return { difference: (await this.#needsTheSite(row, live)) ? LACKS_AN_ANSWER : undefined, missed };
  }

  /** Both openings lack whatever only a POST brings. A page that shows something else once that succeeds depends on it. */
  async #needsTheSite(row: AddressRow, live: Snapshot): Promise<boolean> {
    const answered = live.hasPosted && (await this.parts.openLive(row, { skipSnapshot: true, pretend: true }));
    return answered && wasSeen(answered) && !readAlike(live, answered);
  }

  /** Keeps a picture of the page as it was and as it is, for the user to compare. */
  async photograph(row: AddressRow): Promise<void> {
    const { site, copy } = screenshotsOf(row.id, this.parts.dir);
    const wishes = { skipSnapshot: true, screenshot: true };
    mkdirSync(dirname(site), { recursive: true });
    const both = [
      [site, await this.parts.openLive(row, wishes)],
      [copy, await this.#openFile(row, wishes)],
    ] as const;
    for (const [file, seen] of both) {
      if (wasSeen(seen) && seen.screenshot) writeFileSync(file, seen.screenshot);
      else rmSync(file, { force: true });
    }
  }

  forgetPhotographs({ id }: AddressRow): void {
    for (const file of Object.values(screenshotsOf(id, this.parts.dir))) rmSync(file, { force: true });
  }

  #openFile({ path }: AddressRow, wishes: Wishes): Promise<Rendered> {
    const { dir, renderer, signal } = this.parts;
    const folder = `${pathToFileURL(resolve(dir)).href}/`;
    const file = pathToFileURL(resolve(dir, path as string)).href as Address;
    return renderer.render(file, async () => undefined, signal, { ...wishes, skipSnapshot: true, folder });
  }
}
