import { randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, rmSync } from 'node:fs';
import { isHeldOpen, makeFolder, moveFile, PATIENT_REMOVAL } from '../disk.ts';
import { PRIVATE_FOLDER } from '../store/private-path.ts';
import type { Meta } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { caseless } from './names.ts';

const WAITING = `${PRIVATE_FOLDER}/deferred`;

/** The folder, as `Staging` reaches it. */
interface Disk {
  locate(path: string): string;
  /** Does nothing where `from` is missing. */
  move(from: string, to: string): void;
  /** Scratch files do not outlive a run, and a move to one is a deletion. */
  isScratch(path: string): boolean;
}

/**
 * The moves that wait for another program to close a file. Any later move from or to the same places waits behind
 * them, so the store never needs to know: once all are made, the folder is as if none had waited.
 */
export class DeferredMoves {
  #moves: Meta['deferred'];
  #paths = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly disk: Disk,
  ) {
    this.#moves = store.meta.get('deferred') ?? [];
    this.#notePaths(this.#moves);
  }

  involves(path: string): boolean {
    return this.#paths.size > 0 && this.#paths.has(caseless(path));
  }

  add(from: string, to: string): void {
    const { locate, isScratch } = this.disk;
    if (isScratch(from) && !existsSync(locate(from))) return;
    const source = isScratch(from) ? `${WAITING}/${randomUUID()}` : from;
    this.#moves.push([source, isScratch(to) ? null : to]);
    this.#notePaths(this.#moves.slice(-1));
    this.#save(this.#moves);
    if (source === from) return;
    makeFolder(locate(WAITING));
    try {
      moveFile(locate(from), locate(source));
    } catch (error) {
      if (!isHeldOpen(error)) throw error;
      copyFileSync(locate(from), locate(source));
    }
  }

  /** Makes those that can be made by now. */
  retry(): void {
    const due = this.#moves;
    const left: typeof due = [];
    this.#paths = new Set();
    for (const [at, move] of due.entries()) {
      // Each is recorded before the next, which may put another file where this one was.
      if (this.#tryTo(...move)) this.#save([...left, ...due.slice(at + 1)]);
      else {
        left.push(move);
        this.#notePaths([move]);
      }
    }
    this.#moves = left;
  }

  #tryTo(from: string, to: string | null): boolean {
    if (this.involves(from) || (to !== null && this.involves(to))) return false;
    try {
      if (to === null) rmSync(this.disk.locate(from), PATIENT_REMOVAL);
      else this.disk.move(from, to);
      return true;
    } catch (error) {
      if (isHeldOpen(error)) return false;
      throw error;
    }
  }

  #notePaths(moves: Meta['deferred']): void {
    for (const path of moves.flat()) if (path !== null) this.#paths.add(caseless(path));
  }

  #save(moves: Meta['deferred']): void {
    this.store.meta.set('deferred', moves.length > 0 ? moves : undefined);
    this.store.commit();
  }
}
