import type { Card } from '../../../app/progress.ts';
import type { Database } from './database.ts';
import type { Meta } from './rows.ts';

export const metaTable = (db: Database) => ({
  get<Name extends keyof Meta>(name: Name): Meta[Name] | undefined {
    const text = db.value<string>('SELECT value FROM meta WHERE name = ?', name);
    return text === undefined ? undefined : JSON.parse(text);
  },
  set<Name extends keyof Meta>(name: Name, value: Meta[Name] | undefined): void {
    if (value === undefined) db.run('DELETE FROM meta WHERE name = ?', name);
    else db.run('INSERT OR REPLACE INTO meta VALUES (?, ?)', name, JSON.stringify(value));
  },
});

export const cardsTable = (db: Database) => ({
  open: (): Card[] =>
    db.column<string>('SELECT card FROM cards WHERE NOT dismissed ORDER BY rowid').map((card) => JSON.parse(card)),
  raise(card: Card): void {
    db.run(
      'INSERT INTO cards (id, card) VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET card = ?2',
      card.id,
      JSON.stringify(card),
    );
  },
  withdraw: (id: string): void => void db.run('DELETE FROM cards WHERE id = ?', id),
  dismiss: (id: string): void => void db.run('UPDATE cards SET dismissed = 1 WHERE id = ?', id),
});

export const robotsTable = (db: Database) => ({
  get: (origin: string): { body: Uint8Array; fetchedAt: number } | undefined =>
    db.get('SELECT body, fetchedAt FROM robots WHERE origin = ?', origin),
  set(origin: string, { body, fetchedAt }: { body: Uint8Array; fetchedAt: number }): void {
    db.run('INSERT OR REPLACE INTO robots VALUES (?, ?, ?)', origin, body, fetchedAt);
  },
  expire: (): void => db.exec('UPDATE robots SET fetchedAt = 0'),
});

export type MetaTable = ReturnType<typeof metaTable>;
