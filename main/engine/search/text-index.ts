import { rmSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { isPageType } from '../../../app/rules/type-names.ts';
import { privatePath } from '../store/private-path.ts';
import type { Store } from '../store/store.ts';
import { type OnProgress, Steps } from '../verify/steps.ts';
import { titleOf } from './readable.ts';
import type { MaybePage } from './texts.ts';
import { fold, type Phrase } from './words.ts';

/** The number changes with the tables or the way words are folded. */
export const indexPath = (dir: string): string => privatePath(dir, 'search-2.db');

const SCHEMA = `
CREATE TABLE IF NOT EXISTS stamps (id INTEGER PRIMARY KEY, stamp TEXT NOT NULL, titleLength INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, text, content = '', contentless_delete = 1, tokenize = 'ascii');`;

/** Each batch is one short transaction, so that another search can take its turn. */
const BATCH_CHARACTERS = 2_000_000;
const BATCH_PAGES = 1000;
const PATIENCE_MS = 60_000;

/** BM25 knows only a whole page's length, by which a short page that mentions a title would beat the page that has it. */
const TITLE_LENGTH = '(SELECT titleLength FROM stamps WHERE id = words.rowid)';

type Stamped = { id: number; stamp: string };

interface Entry extends Stamped {
  title: string;
  text: string;
}

function matchExpression(phrases: Phrase[]): string {
  // Folded words hold no quotes. Naming the whole word too ranks it above words that merely start with it.
  return phrases
    .map(({ words, prefix }) => (prefix ? `("${words.join(' ')}" OR "${words.join(' ')}"*)` : `"${words.join(' ')}"`))
    .join(' AND ');
}

/** A project's full-text index. It is only a cache of the store, so it may be deleted at any time. */
export class TextIndex {
  readonly #db: DatabaseSync;

  constructor(dir: string) {
    this.#db = new DatabaseSync(indexPath(dir), { timeout: PATIENCE_MS });
    try {
      this.#db.exec(`PRAGMA page_size = 16384; PRAGMA synchronous = NORMAL; ${SCHEMA}`);
    } catch (error) {
      this.#db.close();
      throw error;
    }
  }

  static discard(dir: string): void {
    for (const suffix of ['', '-journal']) rmSync(indexPath(dir) + suffix, { force: true });
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }

  /** Brings the index in line with the store, reading only the pages that changed. */
  async refresh(store: Store, onProgress?: OnProgress): Promise<void> {
    const known = new Map(
      this.#db
        .prepare('SELECT id, stamp FROM stamps')
        .all()
        .map(({ id, stamp }) => [Number(id), stamp]),
    );
    const stale: Stamped[] = [];
    for (const file of store.files.readableStamps()) {
      if (known.get(file.id) !== file.stamp) stale.push(file);
      known.delete(file.id);
    }
    const gone = [...known.keys()];
    if (gone.length > 0) this.#write(gone, []);
    if (stale.length === 0) return;

    const { withTexts } = await import('./texts.ts');
    let batch: Entry[] = [];
    let characters = 0;
    const files = this.#read(store, stale, new Steps(stale.length, onProgress));
    for await (const [{ id, stamp, title }, { text }] of withTexts(files)) {
      characters += text.length;
      if (batch.push({ id, stamp, title, text }) < BATCH_PAGES && characters < BATCH_CHARACTERS) continue;
      this.#write([], batch);
      [batch, characters] = [[], 0];
    }
    this.#write([], batch);
  }

  /** The ids of the best pages. Those with every word in their title come first. */
  find(phrases: Phrase[], limit: number): number[] {
    const best = (expression: string, scale = '1'): number[] =>
      this.#ids(
        `SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words, 8, 1) / ${scale} LIMIT ?`,
        expression,
        limit,
      );
    const expression = matchExpression(phrases);
    const byTitle = best(`title: (${expression})`, TITLE_LENGTH);
    return byTitle.length < limit ? [...new Set([...byTitle, ...best(expression)])].slice(0, limit) : byTitle;
  }

  text(id: number): string {
    return String(this.#db.prepare('SELECT text FROM texts WHERE id = ?').get(id)?.text ?? '');
  }

  async *#read(store: Store, stale: Stamped[], steps: Steps): AsyncGenerator<Omit<Entry, 'text'> & MaybePage> {
    const stampOf = this.#db.prepare('SELECT stamp FROM stamps WHERE id = ?');
    for (const { id, stamp } of stale) {
      const row = store.addresses.byId(id);
      // Another search may have got there first.
      if (row && stampOf.get(id)?.stamp !== stamp) {
        const page = isPageType(row.type ?? '') ? store.responses.source(id) : undefined;
        yield { id, stamp, title: titleOf(row), page };
      }
      await steps.take();
    }
  }

  #ids(sql: string, ...values: (string | number)[]): number[] {
    const statement = this.#db.prepare(sql);
    statement.setReturnArrays(true);
    return (statement.all(...values) as unknown as [number][]).map(([id]) => id);
  }

  #write(gone: number[], entries: Entry[]): void {
    const db = this.#db;
    const removals = ['stamps', 'texts', 'words'].map((table) => db.prepare(`DELETE FROM ${table} WHERE rowid = ?`));
    const putStamp = db.prepare('INSERT OR REPLACE INTO stamps VALUES (?, ?, ?)');
    const putText = db.prepare('INSERT OR REPLACE INTO texts VALUES (?, ?)');
    const putWords = db.prepare('INSERT OR REPLACE INTO words (rowid, title, text) VALUES (?, ?, ?)');
    // FTS5 leaves the id of its last inner row behind, which `run` returns and no plain number can hold.
    for (const statement of [...removals, putStamp, putText, putWords]) statement.setReadBigInts(true);
    db.exec('BEGIN IMMEDIATE');
    for (const id of gone) for (const removal of removals) removal.run(id);
    for (const { id, stamp, title, text } of entries) {
      putStamp.run(id, stamp, title.length);
      putText.run(id, text);
      putWords.run(id, fold(title), fold(text));
    }
    db.exec('COMMIT');
  }
}
