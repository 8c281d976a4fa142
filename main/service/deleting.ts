import { mkdtempSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { Refusal } from '../../app/errors.ts';
import { makeFolder, moveFile, PATIENT_REMOVAL } from '../engine/disk.ts';
import { PRIVATE_FOLDER } from '../engine/store/private-path.ts';
import type { OwnFiles } from './own-files.ts';
import type { Platform } from './platform.ts';
import { messageOf } from './refusals.ts';

/** The store goes last, so that a copy which cannot be deleted whole is still a copy, and can be deleted later. */
export async function deleteForGood({ dir, parts, isAll }: OwnFiles): Promise<void> {
  for (const part of isAll ? await readdir(dir) : parts) {
    if (part !== PRIVATE_FOLDER) await rm(join(dir, part), PATIENT_REMOVAL);
  }
  await rm(isAll ? dir : join(dir, PRIVATE_FOLDER), PATIENT_REMOVAL);
}

/** Moves the copy to the bin as one item, or else leaves it as it was. */
export async function moveToBin({ dir, parts, isAll }: OwnFiles, trash: NonNullable<Platform['trash']>): Promise<void> {
  const discard = (folder: string): Promise<void> =>
    trash(folder).catch((error) => {
      throw new Refusal('no-bin', `${dir} could not be moved to the bin (${messageOf(error)}), and is as it was.`);
    });
  if (isAll) return discard(dir);

  const gathered = mkdtempSync(join(dir, `${basename(dir).slice(0, 60)}-removed-`));
  const moved: string[] = [];
  try {
    for (const part of parts) {
      makeFolder(dirname(join(gathered, part)));
      moveFile(join(dir, part), join(gathered, part));
      moved.push(part);
    }
    await discard(gathered);
  } catch (error) {
    for (const part of moved) moveFile(join(gathered, part), join(dir, part));
    await rm(gathered, PATIENT_REMOVAL);
    throw error;
  }
}
