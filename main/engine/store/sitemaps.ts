import type { LedgerRows, SitemapOverview } from '../../../app/ledger.ts';
import { type Failure, PASSING, type Reason } from '../../../app/reasons.ts';
import { partsOf } from '../../../app/rules/spelling.ts';
import type { Database } from './database.ts';
import type { Flag, SitemapRow } from './rows.ts';

const SHOWN_HOSTS = 200;
/** A guessed `/sitemap.xml` is not worth a line until it turns out to be one. */
const IS_LISTED = "(source <> 'guess' OR kept > 0 OR done)";

/** A sitemap that is there but could not be had, so that pages which nothing links to may be missing. */
export const WAS_NOT_READ = `(reason IN (${[...PASSING, 'forbidden', 'sign-in', 'bot-challenge', 'http-error'].map((reason) => `'${reason}'`)})
  OR (reason = 'not-found' AND source = 'user'))`;

export interface Drop {
  sitemap: number;
  url: string;
  host: string;
  isSitemap: Flag;
  reason: Reason;
}

/** The sitemaps, and the entries that were dropped from them. */
export class Sitemaps {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  byId(id: number): SitemapRow | undefined {
    return this.#db.get('SELECT * FROM sitemaps WHERE id = ?', id);
  }

  unread(count: number): SitemapRow[] {
    return this.#db.all('SELECT * FROM sitemaps WHERE done = 0 ORDER BY id LIMIT ?', count);
  }

  add({ url, speaksFor, source, level }: Pick<SitemapRow, 'url' | 'speaksFor' | 'source' | 'level'>): void {
    this.#db.run(
      'INSERT OR IGNORE INTO sitemaps (url, speaksFor, source, level) VALUES (?, ?, ?, ?)',
      url,
      speaksFor,
      source,
      level,
    );
  }

  setKept(id: number, kept: number): void {
    this.#db.run('UPDATE sitemaps SET kept = ? WHERE id = ?', kept, id);
  }

  /** A guess that came to nothing is forgotten. Returns whether the sitemap stays. */
  markRead(id: number, fault?: Failure): boolean {
    const db = this.#db;
    db.run(
      'UPDATE sitemaps SET done = 1, reason = ?, detail = ? WHERE id = ?',
      fault?.reason ?? null,
      fault?.detail ?? null,
      id,
    );
    db.run(
      `DELETE FROM sitemaps WHERE id = ?1 AND reason NOT IN ('server-error', 'server-busy') AND source = 'guess' AND kept = 0
      AND NOT EXISTS (SELECT 1 FROM sitemap_drops WHERE sitemap = ?1)`,
      id,
    );
    return this.byId(id) !== undefined;
  }

  markAllUnread(): void {
    this.#db.exec('DELETE FROM sitemap_drops; UPDATE sitemaps SET done = 0');
  }

  markFailedUnread(): void {
    this.#db.exec(`UPDATE sitemaps SET done = 0, reason = NULL, detail = NULL WHERE ${WAS_NOT_READ}`);
  }

  markAllRead(): void {
    this.#db.exec('UPDATE sitemaps SET done = 1');
  }

  drop({ sitemap, url, host, isSitemap, reason }: Drop): void {
    const sql = 'INSERT OR IGNORE INTO sitemap_drops (sitemap, url, host, isSitemap, reason) VALUES (?, ?, ?, ?, ?)';
    this.#db.run(sql, sitemap, url, host, isSitemap, reason);
  }

  foreignDrops(): Iterable<Drop & { id: number }> {
    return this.#db.walk("SELECT * FROM sitemap_drops WHERE reason = 'foreign-host'");
  }

  undrop({ id, sitemap }: Drop & { id: number }): void {
    this.#db.run('DELETE FROM sitemap_drops WHERE id = ?', id);
    this.#db.run('UPDATE sitemaps SET kept = kept + 1 WHERE id = ?', sitemap);
  }

  whyDropped(url: string): { reason: Reason; sitemap: string } | undefined {
    return this.#db.get(
      `SELECT entry.reason, sitemaps.url AS sitemap
      FROM sitemaps CROSS JOIN sitemap_drops entry ON entry.sitemap = sitemaps.id AND entry.url = ?`,
      url,
    );
  }

  overview(): SitemapOverview {
    return {
      sitemaps: this.#db.all(`
        SELECT url, kept, (SELECT count(*) FROM sitemap_drops WHERE sitemap = sitemaps.id) AS dropped, reason, detail
        FROM sitemaps WHERE ${IS_LISTED} ORDER BY id`),
      droppedByHost: this.#db.all(`
        SELECT host, count(*) AS count FROM sitemap_drops WHERE reason = 'foreign-host'
        GROUP BY host ORDER BY count DESC, host LIMIT ${SHOWN_HOSTS}`),
    };
  }

  /** The sitemaps that failed or hit a limit, each as an entry of itself. */
  faults(): (LedgerRows['sitemap'] & { detail: string | null })[] {
    const rows = this.#db.all<LedgerRows['sitemap'] & { detail: string | null }>(
      `SELECT id, url, url AS sitemap, reason, detail FROM sitemaps WHERE reason IS NOT NULL AND ${IS_LISTED} ORDER BY id`,
    );
    return rows.map((row) => ({ ...row, host: partsOf(row.url).host }));
  }
}
