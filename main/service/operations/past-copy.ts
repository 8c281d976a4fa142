import { chmodSync, constants, copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Refusal } from '../../../app/errors.ts';
import { NO_SECRETS } from '../../engine/fetch/secrets.ts';
import { startRun } from '../../engine/run.ts';
import { isLocked } from '../../engine/store/lock.ts';

/** Gives `use` a duplicate of the copy as `run` left it, made beside the path `near`. The copy itself is only read. */
export async function withPastCopy<Result>(
  dir: string,
  run: number,
  near: string,
  use: (dir: string) => Promise<Result>,
): Promise<Result> {
  if (isLocked(dir)) throw new Refusal('project-busy', `${dir} is being copied. Stop it, or wait for it to finish.`);
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  mkdirSync(dirname(near), { recursive: true });
  const past = mkdtempSync(join(dirname(near), '.sitefold-past-'));
  try {
    for (const { parentPath, name } of files) {
      const folder = join(past, relative(dir, parentPath));
      mkdirSync(folder, { recursive: true });
      copyFileSync(join(parentPath, name), join(folder, name), constants.COPYFILE_FICLONE);
      chmodSync(join(folder, name), 0o644);
    }
    const unwatched = { secrets: NO_SECRETS, attended: false, scanThreads: 0, onProgress() {}, onSecrets() {} };
    await startRun({ dir: past, job: { kind: 'restore', run }, ...unwatched }).done;
    return await use(past);
  } finally {
    rmSync(past, { recursive: true, force: true });
  }
}
