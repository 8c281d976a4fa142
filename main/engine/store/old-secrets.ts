import { globSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { TokenMask } from '../fetch/address-tokens.ts';
import { Echoes, isText, neededHeaders } from '../fetch/echoes.ts';
import type { Secrets } from '../fetch/secrets.ts';
import { PARTIAL_FOLDER, type Staging, UNDO_FOLDER } from '../mirror/staging.ts';
import { type Headers, pack, readOriginal } from './originals.ts';
import { PRIVATE_FOLDER } from './private-path.ts';
import type { Store } from './store.ts';

const RESPONSE_TABLES = ['responses', 'previous_responses'] as const;
const LARGEST_TEXT = 64 * 2 ** 20;

function cleanedHeaders(headers: Headers, echoes: Echoes): Headers {
  const kept = neededHeaders(headers);
  echoes.cleanHeaders(kept);
  return kept;
}

function hiddenIn(bytes: Buffer | undefined, mask: TokenMask): Buffer | undefined {
  const text = bytes?.toString('latin1') ?? '';
  const hidden = mask.hide(text);
  return hidden === text ? undefined : Buffer.from(hidden, 'latin1');
}

/** So that the next update does not take the stand-in for a change. */
function noteContent(store: Store, id: number, before: Buffer, now: Buffer): void {
  const content = (bytes: Buffer): string => `${bytes.length}:${crc32(bytes)}`;
  store.run('UPDATE addresses SET content = ? WHERE id = ? AND content = ?', content(now), id, content(before));
}

function cleanResponses(store: Store, echoes: Echoes): void {
  const { mask } = echoes;
  for (const table of RESPONSE_TABLES) {
    for (const { id, headers } of store.walk<{ id: number; headers: string }>(
      `SELECT id, headers FROM ${table} WHERE 1`,
    )) {
      const kept = cleanedHeaders(JSON.parse(headers), echoes);
      store.run(`UPDATE ${table} SET headers = ? WHERE id = ?`, JSON.stringify(kept), id);
      if (!mask) continue;
      const original = readOriginal(store, id, table);
      const [body, snapshot] = [hiddenIn(original?.body, mask), hiddenIn(original?.snapshot, mask)];
      if (body) store.run(`UPDATE ${table} SET coding = 'br', body = ? WHERE id = ?`, pack(body).bytes, id);
      if (original?.body && body) noteContent(store, id, original.body, body);
      if (snapshot) store.run(`UPDATE ${table} SET snapshot = ? WHERE id = ?`, pack(snapshot).bytes, id);
    }
  }
}

/** Every text in the store. A file's name holds only a digest of its query, so it stays. */
function cleanTexts(store: Store, mask: TokenMask): void {
  store.db.function('hide', (text) => (typeof text === 'string' ? mask.hide(text) : text));
  const columns = store.all<{ owner: string; name: string }>(
    `SELECT t.name AS owner, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
     WHERE t.schema = 'main' AND t.type = 'table' AND c.type = 'TEXT' AND c.name NOT IN ('path', 'foldedPath') AND t.name NOT LIKE 'sqlite%'`,
  );
  for (const { owner, name } of columns) {
    store.run(`UPDATE OR IGNORE "${owner}" SET "${name}" = hide("${name}") WHERE "${name}" <> hide("${name}")`);
  }
}

/** Returns the file's new bytes, if it held a token. */
function cleanFile(file: string, mask: TokenMask): Buffer | undefined {
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  const bytes = size && size <= LARGEST_TEXT ? hiddenIn(readFileSync(file), mask) : undefined;
  if (bytes) writeFileSync(file, bytes);
  return bytes;
}

/** The note of a download that was cut short. Without one that can be read, the download begins again. */
function cleanNote(file: string, echoes: Echoes): void {
  try {
    const note: { url: string; headers: Headers } = JSON.parse(readFileSync(file, 'utf8'));
    const url = echoes.mask?.hide(note.url) ?? note.url;
    writeFileSync(file, JSON.stringify({ url, headers: cleanedHeaders(note.headers, echoes) }));
  } catch {
    rmSync(file, { force: true });
  }
}

const filesAt = (staging: Staging, folder: string, pattern: string): string[] =>
  globSync(pattern, { cwd: staging.locate(folder) }).map((name) => staging.locate(`${folder}/${name}`));

function cleanFiles(store: Store, staging: Staging, mask: TokenMask): void {
  type Saved = { id: number; path: string; type: string };
  for (const { id, path, type } of store.walk<Saved>('SELECT id, path, type FROM addresses WHERE path IS NOT NULL')) {
    const bytes = isText(type) ? cleanFile(staging.locate(path), mask) : undefined;
    if (!bytes) continue;
    // A file that is its own original has the same size and checksum in `content`.
    store.run(
      `UPDATE addresses SET content = iif(content = bytes || ':' || checksum, ?, content), bytes = ?, checksum = ? WHERE id = ?`,
      `${bytes.length}:${crc32(bytes)}`,
      bytes.length,
      crc32(bytes),
      id,
    );
  }
  for (const file of filesAt(staging, UNDO_FOLDER, '*')) cleanFile(file, mask);
  // The search index is rebuilt when it is next needed.
  for (const file of filesAt(staging, PRIVATE_FOLDER, 'search-*')) rmSync(file, { force: true });
}

/**
 * Once for each copy, takes out what earlier versions let in: needless response headers, and the tokens of its start
 * addresses. The store is then written afresh, since its freed pages and its log still hold them.
 */
export function cleanOldSecrets(store: Store, staging: Staging, secrets: Secrets): void {
  if (store.meta('holdsNoSecrets')) return;
  if (store.value('SELECT 1 FROM addresses')) {
    const echoes = new Echoes(secrets);
    cleanResponses(store, echoes);
    for (const file of filesAt(staging, PARTIAL_FOLDER, '*.json')) cleanNote(file, echoes);
    if (echoes.mask) {
      cleanTexts(store, echoes.mask);
      cleanFiles(store, staging, echoes.mask);
    }
    store.db.exec('COMMIT; VACUUM; PRAGMA wal_checkpoint(TRUNCATE); BEGIN');
  }
  store.setMeta('holdsNoSecrets', true);
}
