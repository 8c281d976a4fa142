import { chmodSync, copyFileSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { pathToFileURL } from 'node:url';
import { Database } from './database.ts';
import { formatOf } from './migrations.ts';
import { FORMAT_VERSION } from './schema.ts';

const copies = new Map<string, string>();
const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/**
 * Where to read a store that lies on a read-only disk. One that has a log to replay or an older format has to be
 * written, so `prepare` does that to a private copy, which lasts as long as this thread.
 */
export function readOnlyLocation(path: string, prepare: (copy: string) => void): string | URL {
  const inPlace = new URL(`${pathToFileURL(path)}?immutable=1`);
  if (sizeOf(path) === 0) return inPlace;
  if (sizeOf(`${path}-wal`) === 0) {
    using connection = new DatabaseSync(inPlace, { readOnly: true });
    if (formatOf(new Database(connection)) >= FORMAT_VERSION) return inPlace;
  }
  const identity = `${statSync(path).mtimeMs} ${path}`;
  let copy = copies.get(identity);
  if (!copy) {
    const folder = mkdtempSync(join(tmpdir(), 'sitefold-store-'));
    process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
    copy = join(folder, 'store.db');
    for (const suffix of ['', '-wal'].filter((each) => sizeOf(path + each) > 0)) {
      copyFileSync(path + suffix, copy + suffix);
      chmodSync(copy + suffix, 0o600);
    }
    prepare(copy);
    copies.set(identity, copy);
  }
  return copy;
}
