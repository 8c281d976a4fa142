import type { Database } from './database.ts';
import { digestOf, type Packed, unpack } from './originals.ts';
import { PRIVATE_FOLDER } from './private-path.ts';
import { FORMAT_VERSION, isPage, TALLY_TRIGGERS, VERSION_TABLES } from './schema.ts';
import { SCRIPTS_SCHEMA } from './scripts.ts';

const FACTS = ['status', 'askedUrl', 'declared', 'type', 'head', 'renamed', 'fileName', 'title', 'fetchedAt'];

/** Moves one of format 1's tables of responses into captures. `fact` gives the SQL for a field of the address's row. */
function adoptResponses(db: Database, table: string, fact: (name: string) => string, run: string, file: string): void {
  type Old = Partial<Packed> & { id: number; snapshot: Uint8Array | null; content: string | null; file: string | null };
  const from = `${table} r JOIN addresses a USING (id) LEFT JOIN old_changes c USING (id)`;
  const keep = (packed: Packed): number => {
    const bytes = unpack(packed);
    const { hash, size, checksum } = digestOf(bytes);
    const values = [hash, size, checksum, packed.coding, packed.bytes];
    const sql =
      'INSERT INTO bodies (hash, size, checksum, coding, bytes) VALUES (unhex(?), ?, ?, ?, ?) ON CONFLICT DO UPDATE SET size = size RETURNING id';
    return db.value<number>(sql, ...values) as number;
  };
  const select = `SELECT * FROM (SELECT id, coding, body AS bytes, snapshot, ${fact('content')} AS content, ${file} AS file FROM ${from}) WHERE true`;
  for (const { id } of db.walk<Old>(`SELECT id FROM ${table} WHERE true`)) {
    const old = db.get<Old>(`${select} AND id = ?`, id);
    if (!old) continue;
    const digest = old.content?.split(':').map(Number);
    const plain = 'INSERT INTO bodies (size, checksum, file) VALUES (?, ?, ?)';
    const body = old.bytes ? keep(old as Packed) : digest ? db.run(plain, ...digest, old.file) : null;
    const snapshot = old.snapshot ? keep({ coding: 'br', bytes: old.snapshot }) : null;
    db.run(
      `INSERT INTO captures SELECT ${table === 'responses' ? 'id' : 'NULL'}, id, ${run}, ?, ?, ?, iif(${fact('reason')} = 'render-failed', 'render-failed', NULL),
        ${FACTS.map(fact)}, headers FROM ${from} WHERE id = ?`,
      old.bytes ? 'document' : digest ? 'file' : 'redirect',
      body,
      snapshot,
      id,
    );
  }
}

/** Format 1 kept one response an address, and what its last update replaced. They become runs 1 and 2. */
function toFormat2(db: Database): void {
  const update = "(SELECT value FROM meta WHERE name = 'update')";
  db.exec(`
    INSERT INTO meta VALUES ('keepsItsKeys', 'true');
    DELETE FROM cards WHERE card ->> 'kind' = 'runaway';
    ALTER TABLE changes RENAME TO old_changes;
    ${VERSION_TABLES}
    INSERT INTO runs (id, kind, at, open, lastId)
      SELECT 1, 'copy', at, 0, 0 FROM (SELECT min(at) AS at FROM (SELECT fetchedAt AS at FROM addresses UNION ALL SELECT before ->> 'fetchedAt' FROM old_changes))
      WHERE at NOT NULL;
    INSERT INTO runs (id, kind, at, open, force, lastId)
      SELECT 2, 'update', unixepoch(value ->> 'startedAt', 'subsec') * 1000, value ->> 'open', value ->> 'force', value ->> 'lastId'
      FROM meta WHERE name = 'update';
    -- What a resume saved after the update is no part of it.
    INSERT INTO runs (id, kind, at, open, lastId) SELECT 3, 'copy', min(fetchedAt), 0, (SELECT max(id) FROM old_changes) FROM addresses
      WHERE state = 'saved' AND id > ${update} ->> 'lastId' AND id NOT IN (SELECT id FROM old_changes) HAVING count(*) > 0;`);
  const inRun = `CASE WHEN c.kind IN ('new', 'changed') THEN 2 WHEN id > ${update} ->> 'lastId' THEN iif(c.id IS NULL, 3, 2) ELSE 1 END`;
  adoptResponses(db, 'responses', (name) => `a.${name}`, inRun, 'NULL');
  const last = db.value<number>('SELECT coalesce(max(id), 0) FROM captures');
  adoptResponses(
    db,
    'previous_responses',
    (name) => `(c.before ->> '${name}')`,
    '1',
    `'${PRIVATE_FOLDER}/undo/' || id`,
  );
  db.exec(`
    ALTER TABLE addresses DROP COLUMN content;
    ALTER TABLE addresses ADD COLUMN capture INTEGER;
    UPDATE addresses SET capture = id WHERE id IN (SELECT id FROM responses);
    UPDATE addresses SET detail = NULL WHERE detail LIKE 'It asked for a sign-in%';
    INSERT INTO changes SELECT 2, id, kind, reason, 0, NULL, kind IS NOT 'kept',
      before ->> 'state', before ->> 'reason', before ->> 'status',
      iif(before ->> 'state' IN ('saved', 'redirected'), (SELECT max(id) FROM captures WHERE address = old_changes.id AND (id > ${last} OR run = 1)), NULL),
      before ->> 'redirectTo', before ->> 'gone' FROM old_changes;
    INSERT INTO changes (run, id, altered, wasState, wasGone) SELECT 3, address, 1, 'waiting', 0 FROM captures WHERE run = 3;
    DROP TABLE old_changes;
    DROP TABLE responses;
    DROP TABLE previous_responses;
    DELETE FROM meta WHERE name IN ('update', 'roots');
    UPDATE meta SET value = json_remove(value, '$.halt') WHERE name = 'outcome' AND value ->> 'halt' = 'same-page';
    UPDATE meta SET value = json_set(value, '$.update.moved', 0) WHERE name = 'outcome' AND value -> 'update' NOT NULL;

    ALTER TABLE addresses RENAME COLUMN shelf TO category;
    ALTER TABLE tallies RENAME COLUMN shelf TO category;
    ALTER TABLE addresses RENAME COLUMN foldedPath TO caselessPath;
    ALTER TABLE addresses RENAME COLUMN head TO firstBytes;
    DROP INDEX shelves;
    CREATE INDEX categories ON addresses (category, id);
    DROP TRIGGER tally_insert;
    DROP TRIGGER tally_delete;
    DROP TRIGGER tally_update;
    ${TALLY_TRIGGERS}
    UPDATE tallies SET pages = (SELECT count(*) FROM addresses a WHERE a.category = tallies.category AND ${isPage('a')});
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
