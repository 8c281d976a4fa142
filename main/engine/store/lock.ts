import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { Refusal } from '../../../app/errors.ts';
import { explainFault, isBusy } from './faults.ts';
import { isWritable, privatePath } from './private-path.ts';

/** SQLite's file lock is portable, and the system releases it however the process ends. */
function tryLock(dir: string, patienceMs: number): (() => void) | undefined {
  const db = new DatabaseSync(privatePath(dir, 'lock'), { timeout: patienceMs });
  try {
    db.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return () => db.close();
  } catch (error) {
    db.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}

/** Takes the project for this run, and returns the function that lets it go. */
export function lockProject(dir: string): () => void {
  const ownerFile = privatePath(dir, 'owner');
  if (!isWritable(dir))
    throw new Refusal('cannot-write', `${dir} is read-only. To change the copy, duplicate its folder elsewhere.`);
  let release: (() => void) | undefined;
  try {
    // Long enough to outlast another process's `isLocked`.
    release = tryLock(dir, 200);
    if (release) writeFileSync(ownerFile, String(process.pid));
  } catch (error) {
    release?.();
    throw explainFault(error, dir);
  }
  if (!release) {
    const pid = existsSync(ownerFile) ? Number(readFileSync(ownerFile, 'utf8')) : 0;
    const owner = pid ? `another Sitefold (process ${pid})` : 'another Sitefold';
    throw new Refusal('project-busy', `${dir} is in use by ${owner}. Stop it, or wait for it to finish.`);
  }
  return () => {
    rmSync(ownerFile, { force: true });
    release();
  };
}

/** Whether a run owns the project now. */
export function isLocked(dir: string): boolean {
  if (!existsSync(privatePath(dir, 'owner')) || !isWritable(dir)) return false;
  const release = tryLock(dir, 0);
  release?.();
  return !release;
}
