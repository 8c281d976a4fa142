import type { ProofFault } from '../../../app/ledger.ts';
import { HTML } from '../../../app/rules/type-names.ts';
import type { Database } from './database.ts';
import type { AddressRow } from './rows.ts';

export const SCRIPTS_SCHEMA = `
CREATE TABLE pages (
  id INTEGER PRIMARY KEY,
  capture INTEGER,
  traits INTEGER NOT NULL,
  kind INTEGER NOT NULL,
  recording TEXT,
  isProved INTEGER NOT NULL DEFAULT 0,
  verdict TEXT,
  fault TEXT
);
CREATE INDEX faults ON pages (id) WHERE fault NOT NULL;
CREATE TABLE script_reads (id INTEGER PRIMARY KEY);
CREATE TABLE replay_files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, bytes INTEGER NOT NULL, checksum INTEGER NOT NULL) WITHOUT ROWID;`;

/** What is known about the scripts of a saved page. */
export interface PageRow extends Pick<AddressRow, 'id' | 'url' | 'use' | 'depth'> {
  /** As links/scripting.ts gives them, of the page as the site sent it. */
  traits: number;
  kind: number;
  /** Set once it has been opened at its address: whether its scripts read data, or led to other files, that no page had before. */
  recording: 'plain' | 'own-files' | 'own-data' | null;
  /** It has been opened from the folder, and either passed or has a `fault`. */
  isProved: 0 | 1;
  /** What a browser showed: that it needs `replay`, or that it has to be `frozen` as its scripts leave it. */
  verdict: 'replay' | 'frozen' | null;
  /** JSON of what it still lacks when it is opened from the folder. */
  fault: string | null;
}

/** A derived file in `_sitefold/`. It is written again when the `stamp` of what it is made from changes. */
export interface ReplayFile {
  path: string;
  stamp: string;
  bytes: number;
  checksum: number;
}

const SAVED_PAGES = `category = 'saved' AND type = '${HTML}' AND path IS NOT NULL`;

/** What recording, replay and the proof remember. All of it can be found out again. */
export class Scripts {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** A page that has changed is due to be opened again. A verdict stands. */
  notePage(id: number, capture: number | null, { traits, kind }: Pick<PageRow, 'traits' | 'kind'>): void {
    const sql = `INSERT INTO pages (id, capture, traits, kind) VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET
      capture = ?2, traits = ?3, kind = ?4, recording = NULL, isProved = 0, fault = NULL`;
    this.#db.run(sql, id, capture, traits, kind);
  }

  /** Pages from an older Sitefold, and those that have gone back to another version. */
  unnotedPages(): number[] {
    return this.#db.column(
      `SELECT id FROM addresses a WHERE ${SAVED_PAGES} AND capture IS NOT (SELECT capture FROM pages WHERE id = a.id)`,
    );
  }

  /** The saved pages that have any trait or history, nearest to the start first. */
  pages({ plainOnesToo = false } = {}): PageRow[] {
    return this.#db.all(
      `
      SELECT id, url, use, depth, traits, kind, recording, isProved, verdict, fault FROM pages CROSS JOIN addresses USING (id)
      WHERE (traits != 0 OR fault NOT NULL OR verdict NOT NULL OR ?) AND ${SAVED_PAGES} ORDER BY depth, url`,
      Number(plainOnesToo),
    );
  }

  verdictOn(id: number): PageRow['verdict'] {
    return this.#db.value<NonNullable<PageRow['verdict']>>('SELECT verdict FROM pages WHERE id = ?', id) ?? null;
  }

  markRecorded(id: number, recording: PageRow['recording']): void {
    this.#db.run('UPDATE pages SET recording = ? WHERE id = ?', recording, id);
  }

  markVerdict(id: number, verdict: PageRow['verdict']): void {
    this.#db.run('UPDATE pages SET verdict = ? WHERE id = ?', verdict, id);
  }

  markProved(id: number, fault: ProofFault['lacks'] | undefined): void {
    this.#db.run('UPDATE pages SET isProved = 1, fault = ? WHERE id = ?', fault ? JSON.stringify(fault) : null, id);
  }

  /** A page may be the same while the data that it loads has changed. */
  markAllDue(): void {
    this.#db.exec('UPDATE pages SET recording = NULL, isProved = 0 WHERE recording NOT NULL OR isProved');
  }

  /** A script has asked for this file's bytes, whatever else links to it. */
  markRead(id: number): void {
    this.#db.run('INSERT OR IGNORE INTO script_reads VALUES (?)', id);
  }

  readIds(): number[] {
    return this.#db.column('SELECT id FROM script_reads');
  }

  replayFiles(): ReplayFile[] {
    return this.#db.all('SELECT * FROM replay_files');
  }

  hasReplayFile(path: string): boolean {
    return this.#db.has('SELECT 1 FROM replay_files WHERE path = ?', path);
  }

  markReplayFileWritten({ path, stamp, bytes, checksum }: ReplayFile): void {
    this.#db.run('INSERT OR REPLACE INTO replay_files VALUES (?, ?, ?, ?)', path, stamp, bytes, checksum);
  }

  removeReplayFile(path: string): void {
    this.#db.run('DELETE FROM replay_files WHERE path = ?', path);
  }

  /** Has replay's files written again whatever is on disk, and each page with a fault tried afresh. */
  markForRepair(): void {
    this.#db.exec(
      "UPDATE replay_files SET stamp = ''; UPDATE pages SET recording = NULL, isProved = 0 WHERE fault NOT NULL",
    );
  }
}
