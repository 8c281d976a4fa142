import { constants, copyFileSync, existsSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import QuickLRU from 'quick-lru';
import { isHeldOpen, makeFolder, moveFile, PATIENT_REMOVAL } from '../disk.ts';
import { damagedStore, isDiskFull, isMissing } from '../store/faults.ts';
import { PRIVATE_FOLDER } from '../store/private-path.ts';
import type { Meta } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { DeferredMoves } from './deferred-moves.ts';
import { caseless, parentOf } from './names.ts';
import { WriteQueue } from './write-queue.ts';

const SCRATCH = `${PRIVATE_FOLDER}/tmp`;
export const PARTIAL_FOLDER = `${PRIVATE_FOLDER}/partial`;

/** Where a saved file waits while it has no name in the copy. */
export const heldPath = (id: number): string => `${PRIVATE_FOLDER}/held/${id}`;
/** Where a plain file's version waits while the folder shows another. */
export const archivePath = (body: number): string => `${PRIVATE_FOLDER}/versions/${body % 256}/${body}`;

/** A copy's folder, and the store that it is kept in step with. */
export interface Mirror {
  store: Store;
  staging: Staging;
}

const REMEMBERED_FOLDERS = 2000;
const LEAVES_FOLDER = /(^|\/)\.\.(\/|$)|\\/;

/**
 * Keeps the folder and the store in step. Files are written under private names, their moves are committed together
 * with the rows that describe them, and only then made. After a kill, the next run makes the moves that are left.
 */
export class Staging {
  readonly #dir: string;
  readonly #store: Store;
  readonly #writes: WriteQueue;
  readonly #deferred: DeferredMoves;
  #moves: Meta['moves'] = { out: [], in: [] };
  readonly #touched = new Set<string>();
  /** Caseless, as the disk may be. */
  readonly #leaving = new Set<string>();
  /** Caseless too. Files have been put in these, and none has left the copy since. */
  readonly #folders = new QuickLRU<string, string>({ maxSize: REMEMBERED_FOLDERS });
  #startedEmpty = false;
  #scratchFiles = 0;

  constructor(dir: string, store: Store, mayUseThread: boolean) {
    this.#dir = resolve(dir);
    this.#store = store;
    this.#writes = new WriteQueue(this.locate(SCRATCH), mayUseThread);
    this.#deferred = new DeferredMoves(store, {
      locate: (path) => this.locate(path),
      move: (from, to) => this.#move(from, to),
      isScratch: (path) => parentOf(path) === SCRATCH,
    });
  }

  close(): Promise<void> {
    return this.#writes.close();
  }

  /** Finishes what the last commit promised, and drops every file that no commit speaks of. */
  recover(): void {
    this.#writes.discard();
    this.#folders.clear();
    this.#forgetMoves();
    const left = this.#store.meta.get('moves');
    this.#make(left ?? { out: [], in: [] });
    this.#deferred.retry();
    rmSync(this.locate(SCRATCH), PATIENT_REMOVAL);
    makeFolder(this.locate(SCRATCH));
    this.#startedEmpty = readdirSync(this.#dir).length === 1;
    this.#store.commit();
  }

  /** The place on disk of a path in the project. A store from elsewhere cannot name one outside it. */
  locate(path: string): string {
    if (LEAVES_FOLDER.test(path)) throw damagedStore(this.#dir, 'it names a file outside the copy');
    return `${this.#dir}/${path}`;
  }

  scratchPath(): string {
    return `${SCRATCH}/${++this.#scratchFiles}`;
  }

  write(bytes: Uint8Array, path: string): void {
    const scratch = this.scratchPath();
    this.#writes.write(this.#scratchFiles, bytes);
    this.put(scratch, path);
  }

  /** Moves a private file into place at the next commit, replacing what is there. */
  put(from: string, to: string, how?: 'copy'): void {
    this.#moves.in.push(how ? [from, to, how] : [from, to]);
    this.#touched.add(from).add(to);
    this.#folders.set(parentOf(caseless(to)), parentOf(to));
  }

  /** Moves a file to a private place that is free, before this commit's `put`s. Without one, the file is deleted. */
  takeOut(from: string, to: string = this.scratchPath()): void {
    this.#moves.out.push([from, to]);
    this.#leaving.add(caseless(from));
    this.#folders.clear();
  }

  /** In a folder that began empty, every file is this run's own. One that waits to be replaced is not yet the row's. */
  mayBeEdited(path: string): boolean {
    return !this.#startedEmpty && !this.isDue(path) && !this.#deferred.involves(path);
  }

  /** Removes a private file, unless the next commit moves it. */
  discard(path: string): void {
    if (!this.isDue(path)) rmSync(this.locate(path), { force: true });
  }

  /** A caseless folder as it is written. It may miss one that exists, but never gives one that does not. */
  spellingOf(folder: string): string | undefined {
    return this.#folders.get(folder);
  }

  /** Whether a file lies at this path and is not about to leave. Where no row speaks of it, the user put it there. */
  isOccupied(path: string): boolean {
    if (this.#startedEmpty || this.#leaving.has(caseless(path)) || this.#deferred.involves(path)) return false;
    return existsSync(this.locate(path)) && statSync(this.locate(path)).isFile();
  }

  /** Whether the next commit moves a file from or to this path. */
  isDue(path: string): boolean {
    return this.#touched.has(path);
  }

  /** A file that is still to be put in place cannot be taken out or read. Call this before changing its row. */
  settle(path: string | null): void {
    if (path !== null && this.isDue(path)) this.commit();
  }

  commit(): void {
    this.#writes.flush();
    const moves = this.#moves;
    const any = moves.in.length + moves.out.length > 0;
    if (any) this.#store.meta.set('moves', moves);
    this.#store.commit();
    this.#forgetMoves();
    if (any) this.#make(moves);
  }

  /** Commits, then makes the moves that had to wait for another program, as far as it has let go. */
  catchUp(): void {
    this.commit();
    this.#deferred.retry();
  }

  #forgetMoves(): void {
    this.#moves = { out: [], in: [] };
    this.#touched.clear();
    this.#leaving.clear();
  }

  /** Safe to repeat from any point: the two halves are committed apart, and each skips what is done. */
  #make(moves: Meta['moves']): void {
    if (moves.out.length > 0) {
      for (const [from, to] of moves.out) this.#moveOrDefer(from, to);
      for (const folder of new Set(moves.out.map(([from]) => parentOf(from)))) this.#removeEmpty(folder);
      this.#store.meta.set('moves', { out: [], in: moves.in });
      this.#store.commit();
      for (const [, to] of moves.out) if (parentOf(to) === SCRATCH) rmSync(this.locate(to), PATIENT_REMOVAL);
    }
    const folders = new Set<string>();
    for (const [from, to, how] of moves.in) {
      try {
        this.#moveOrDefer(how ? this.#duplicate(from) : from, to, folders);
      } catch (error) {
        if (isDiskFull(error)) throw error;
        this.#markUnsaved(to, error as NodeJS.ErrnoException);
      }
    }
    this.#store.meta.set('moves', undefined);
  }

  #moveOrDefer(from: string, to: string, knownFolders?: Set<string>): void {
    if (!this.#deferred.involves(from) && !this.#deferred.involves(to)) {
      try {
        return this.#move(from, to, knownFolders);
      } catch (error) {
        if (!isHeldOpen(error)) throw error;
      }
    }
    this.#deferred.add(from, to);
  }

  #move(from: string, to: string, knownFolders?: Set<string>): void {
    const [source, target, folder] = [this.locate(from), this.locate(to), parentOf(to)];
    if (!knownFolders?.has(folder)) {
      if (!existsSync(source)) return;
      makeFolder(this.locate(folder));
      knownFolders?.add(folder);
    }
    try {
      moveFile(source, target);
    } catch (error) {
      if (!isMissing(error)) throw error;
    }
  }

  /** If the file has gone, a later move of this commit took it, so this one has been made. */
  #duplicate(path: string): string {
    const copy = this.scratchPath();
    if (existsSync(this.locate(path)))
      copyFileSync(this.locate(path), this.locate(`${copy}-copy`), constants.COPYFILE_FICLONE);
    return `${copy}-copy`;
  }

  #removeEmpty(folder: string): void {
    try {
      for (let path = folder; path && path !== PRIVATE_FOLDER; path = parentOf(path)) rmdirSync(this.locate(path));
    } catch {
      // The first folder that still holds something ends the climb.
    }
  }

  #markUnsaved(path: string, { code }: NodeJS.ErrnoException): void {
    const row = this.#store.files.at(caseless(path));
    if (row) this.#store.addresses.markUnsaved(row, 'failed', { reason: 'cannot-save', detail: `${code}: ${path}` });
  }
}
