import type { Reason } from '../../../app/reasons.ts';
import type { Database } from './database.ts';
import type { OfferRow } from './rows.ts';

/** A recheck that failed, as against one that brought something to choose. */
export const HAS_FAILED = 'o.capture IS NULL AND o.redirectTo IS NULL';

/** What the site now answers for saved addresses, where the folder shows something else. */
export const offersTable = (db: Database) => ({
  of: (address: number): OfferRow | undefined => db.get('SELECT * FROM offers WHERE id = ?', address),

  /** One whose address is due again waits for that answer. */
  unjudged: (): OfferRow[] =>
    db.all('SELECT o.* FROM offers o JOIN addresses a USING (id) WHERE o.reason IS NULL AND a.queued = 0'),

  held: (): OfferRow[] => db.all('SELECT * FROM offers WHERE capture NOT NULL AND reason NOT NULL'),
  countHeld: (): number =>
    db.value<number>('SELECT count(*) FROM offers WHERE capture NOT NULL AND reason NOT NULL') ?? 0,
  failed: (): OfferRow[] => db.all(`SELECT * FROM offers o WHERE ${HAS_FAILED}`),

  put(address: number, { capture, redirectTo, status, reason, detail }: Partial<OfferRow>): void {
    const values = [capture, redirectTo, status, reason, detail].map((value) => value ?? null);
    db.run('INSERT OR REPLACE INTO offers VALUES (?, ?, ?, ?, ?, ?)', address, ...values);
  },
  hold: (address: number, reason: Reason): void =>
    void db.run('UPDATE offers SET reason = ? WHERE id = ?', reason, address),
  /** Withdraws what a run was offered, or failed to get. */
  removeFrom: (run: number): void =>
    void db.run('DELETE FROM offers WHERE reason IS NULL OR id IN (SELECT id FROM changes WHERE run = ?)', run),
  remove: (address: number): void => void db.run('DELETE FROM offers WHERE id = ?', address),
});
