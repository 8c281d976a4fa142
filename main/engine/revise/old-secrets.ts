import { globSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { TokenMask } from '../fetch/address-tokens.ts';
import { Echoes, isText, neededHeaders } from '../fetch/echoes.ts';
import type { Secrets } from '../fetch/secrets.ts';
import { type Mirror, PARTIAL_FOLDER, type Staging } from '../mirror/staging.ts';
import type { Headers } from '../store/originals.ts';
import { PRIVATE_FOLDER } from '../store/private-path.ts';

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

function cleanFiles({ store, staging }: Mirror, mask: TokenMask): void {
  for (const row of store.files.all()) {
    const bytes = isText(row.type ?? '') ? cleanFile(staging.locate(row.path), mask) : undefined;
    if (bytes) store.scrub.markFileCleaned(row.id, bytes.length, crc32(bytes));
  }
  // The search index is rebuilt when it is next needed.
  for (const file of filesAt(staging, PRIVATE_FOLDER, 'search-*')) rmSync(file, { force: true });
}

/**
 * Once for each copy, takes out what earlier versions let in: needless response headers, and the tokens of its start
 * addresses. The store is then written afresh, since its freed pages and its log still hold them.
 */
export function cleanOldSecrets(mirror: Mirror, secrets: Secrets): void {
  const { store, staging } = mirror;
  if (store.meta.get('holdsNoSecrets')) return;
  if (store.addresses.lastId() > 0) {
    const echoes = new Echoes(secrets);
    const { mask } = echoes;
    store.scrub.headers((headers) => cleanedHeaders(headers, echoes));
    for (const file of filesAt(staging, PARTIAL_FOLDER, '*.json')) cleanNote(file, echoes);
    if (mask) {
      store.scrub.bodies(
        (bytes) => hiddenIn(bytes, mask),
        (file) => cleanFile(staging.locate(file), mask),
      );
      store.scrub.texts((text) => mask.hide(text));
      cleanFiles(mirror, mask);
    }
    store.scrub.freeSpace();
  }
  store.meta.set('holdsNoSecrets', true);
}
