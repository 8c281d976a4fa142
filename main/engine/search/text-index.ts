import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { isPageType, PDF } from '../../../app/rules/type-names.ts';
import { templatesOf } from '../compare/templates.ts';
import type { SavedRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { sizeOnDisk } from '../verify/saved-file.ts';
import { type OnProgress, Steps } from '../verify/steps.ts';
import { earlierIndexes, indexPath } from './index-place.ts';
import { LARGEST_PDF_BYTES, pdfText } from './pdf-text.ts';
import { titleOf } from './readable.ts';
import type { MaybePage } from './texts.ts';
import { fold, type Phrase } from './words.ts';

const SCHEMA = `
CREATE TABLE IF NOT EXISTS stamps (id INTEGER PRIMARY KEY, stamp TEXT NOT NULL, titleLength INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, text, shared, content = '', contentless_delete = 1, tokenize = 'ascii');`;

/** Each batch is one short transaction, so that another search can take its turn. */
const BATCH_CHARACTERS = 2_000_000;
const BATCH_PAGES = 1000;
/** What a site's pages share is known well enough from this many. */
const PAGES_FOR_A_TEMPLATE = 128;
const PATIENCE_MS = 60_000;

/** BM25 knows only a whole page's length, by which a short page that mentions a title would beat the page that has it. */
const TITLE_LENGTH = '(SELECT titleLength FROM stamps WHERE id = words.rowid)';

const RANK = 'bm25(words, 8, 1, 0)';

type Stamped = { id: number; stamp: string };

interface Entry extends Stamped {
  title: string;
  /** The page's own text, and what it shares with the site's other pages. */
  text: string;
  shared: string;
}

type Read = Stamped & MaybePage & { row: SavedRow; text?: string };

function matchExpression(phrases: Phrase[], joint: 'AND' | 'OR'): string {
  // Folded words hold no quotes. Naming the whole word too ranks it above words that merely start with it.
  return phrases
    .map(({ words, prefix }) => (prefix ? `("${words.join(' ')}" OR "${words.join(' ')}"*)` : `"${words.join(' ')}"`))
    .join(` ${joint} `);
}

/** A project's full-text index. It is only a cache of the store, so it may be deleted at any time. */
export class TextIndex {
  readonly #db: DatabaseSync;
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
    for (const path of earlierIndexes(dir)) rmSync(path, { force: true });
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
    // The template that a young copy shows may be wrong, so its pages are read again each time that it doubles.
    const age = Math.clz32(Math.min(store.ledger.counts().pages, PAGES_FOR_A_TEMPLATE));
    for (const { id, stamp: content } of store.files.readableStamps()) {
      const stamp = `${content} ${age}`;
      if (known.get(id) !== stamp) stale.push({ id, stamp });
      known.delete(id);
    }
    const gone = [...known.keys()];
    if (gone.length > 0) this.#write(gone, []);
    if (stale.length === 0) return;

    const { withTexts } = await import('./texts.ts');
    let batch: Entry[] = [];
    let characters = 0;
    const files = this.#read(store, stale, new Steps(stale.length, onProgress));
    const templateOf = templatesOf(store);
    for await (const [{ id, stamp, row, text: whole }, page] of withTexts(files)) {
      const [own, shared]: [string[], string[]] = [[], []];
      if (page.text)
        for (const block of page.text.split('\n')) (templateOf(row.origin).has(block) ? shared : own).push(block);
      const entry = { id, stamp, title: titleOf(row), text: whole ?? own.join('\n'), shared: shared.join('\n') };
      characters += entry.text.length + entry.shared.length;
      if (batch.push(entry) < BATCH_PAGES && characters < BATCH_CHARACTERS) continue;
      this.#write([], batch);
      [batch, characters] = [[], 0];
    }
    this.#write([], batch);
  }

  /**
   * The ids of the best pages: those with every word in their title, then in their own text, then those that have
   * some of the words in their menus. Words that stand only in menus find the first page that has them.
   */
  find(phrases: Phrase[], limit: number): number[] {
    const found = new Set<number>();
    const add = (expression: string, order: string, most = limit): void => {
      if (found.size >= limit) return;
      const sql = `SELECT rowid FROM words WHERE words MATCH ? ORDER BY ${order} LIMIT ?`;
      for (const id of this.#ids(sql, expression, most)) found.add(id);
    };
    const [all, any] = [matchExpression(phrases, 'AND'), matchExpression(phrases, 'OR')];
    add(`title: (${all})`, `${RANK} / ${TITLE_LENGTH}`);
    add(`{title text}: (${all})`, RANK);
    if (phrases.length > 1) add(`(${all}) AND {title text}: (${any})`, RANK);
    if (found.size === 0) add(all, 'rowid', 1);
    return [...found].slice(0, limit);
  }

  text(id: number): string {
    return String(this.#db.prepare('SELECT text FROM texts WHERE id = ?').get(id)?.text ?? '');
  }

  async *#read(store: Store, stale: Stamped[], steps: Steps): AsyncGenerator<Read> {
    const stampOf = this.#db.prepare('SELECT stamp FROM stamps WHERE id = ?');
    for (const { id, stamp } of stale) {
      const row = store.addresses.byId(id) as SavedRow | undefined;
      // Another search may have got there first.
      if (row && stampOf.get(id)?.stamp !== stamp) {
        const page = isPageType(row.type ?? '') ? store.captures.source(id) : undefined;
        yield { id, stamp, row, page, text: row.type === PDF ? await this.#textOfPdf(row, steps) : undefined };
      }
      await steps.take();
    }
  }

  async #textOfPdf({ path }: SavedRow, steps: Steps): Promise<string> {
    const size = path ? sizeOnDisk(this.#dir, path) : 0;
    return size && size <= LARGEST_PDF_BYTES ? pdfText(readFileSync(join(this.#dir, path)), () => steps.take(0)) : '';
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
    const putWords = db.prepare('INSERT OR REPLACE INTO words (rowid, title, text, shared) VALUES (?, ?, ?, ?)');
    // FTS5 leaves the id of its last inner row behind, which `run` returns and no plain number can hold.
    for (const statement of [...removals, putStamp, putText, putWords]) statement.setReadBigInts(true);
    db.exec('BEGIN IMMEDIATE');
    for (const id of gone) for (const removal of removals) removal.run(id);
    for (const { id, stamp, title, text, shared } of entries) {
      putStamp.run(id, stamp, title.length);
      putText.run(id, shared ? `${text}\n${shared}` : text);
      putWords.run(id, fold(title), fold(text), fold(shared));
    }
    db.exec('COMMIT');
  }
}
