import type { Database } from './database.ts';
import { FORMAT_VERSION } from './schema.ts';
import { SCRIPTS_SCHEMA } from './scripts.ts';

function toFormat2(db: Database): void {
  db.exec(`
    INSERT INTO meta VALUES ('keepsItsKeys', 'true');
    DELETE FROM cards WHERE card ->> 'kind' = 'runaway';
    ALTER TABLE addresses RENAME COLUMN shelf TO category;
    ALTER TABLE tallies RENAME COLUMN shelf TO category;
    ALTER TABLE addresses RENAME COLUMN foldedPath TO caselessPath;
    ALTER TABLE addresses RENAME COLUMN head TO firstBytes;
    DROP INDEX shelves;
    CREATE INDEX categories ON addresses (category, id);
    ${SCRIPTS_SCHEMA}`);
}

/** By the format that each starts from. */
const MIGRATIONS: Record<number, (db: Database) => void> = { 1: toFormat2 };

export const formatOf = (db: Database): number => db.value<number>('PRAGMA user_version') ?? 0;

/** It is one transaction and moves no file, so a kill leaves the old format whole. */
export function migrate(db: Database): void {
  db.exec('BEGIN IMMEDIATE');
  for (let format = formatOf(db); format < FORMAT_VERSION; format++) MIGRATIONS[format]?.(db);
  db.exec(`PRAGMA user_version = ${FORMAT_VERSION}; COMMIT`);
}
