import { join } from 'node:path';
import { Refusal } from '../../../app/errors.ts';
import type { GapGroup, Verification } from '../../../app/ledger.ts';
import type { Settings } from '../../../app/project.ts';
import type { Reason } from '../../../app/reasons.ts';
import { isScannable } from '../links/scan.ts';
import { DASH } from '../links/streams.ts';
import { conditionOf } from '../mirror/edits.ts';
import { readProject } from '../project.ts';
import { explainFault } from '../store/faults.ts';
import { EXAMPLES_PER_GROUP, type FailedPage, proofGaps } from '../store/ledger/gaps.ts';
import { isLocked } from '../store/lock.ts';
import type { SavedRow } from '../store/rows.ts';
import { Store } from '../store/store.ts';
import { LinkCheck } from './link-check.ts';
import { HarmedFile, readSaved, type SavedFile, sizeOnDisk, streamSaved, WHOLE_READ_BYTES } from './saved-file.ts';
import { type OnProgress, Steps } from './steps.ts';

export interface FolderVerification extends Verification {
  /** The ids of the files that the repair job should rebuild or fetch again. */
  damaged: number[];
  /** The pages that have just failed the proof, for the repair job to try again. */
  failed?: FailedPage[];
}

/** Opens a sample of the pages from the folder, and tells which of them fail. */
export type Prover = (
  dir: string,
  store: Store,
  settings: Settings,
) => Promise<{ opened: number; failed: FailedPage[] }>;

function addGap(gaps: GapGroup[], reason: Reason, example: GapGroup['examples'][number]): void {
  const group = gaps.find((other) => other.reason === reason) ?? { reason, count: 0, examples: [] };
  if (group.count++ === 0) gaps.push(group);
  if (group.examples.length < EXAMPLES_PER_GROUP) group.examples.push(example);
}

/** Reads a file through. Returns what is wrong with it, or else its bytes if they are `wanted` or few. */
async function inspect(dir: string, file: SavedFile, wanted: boolean): Promise<HarmedFile | Buffer | undefined> {
  try {
    if (wanted || file.bytes <= WHOLE_READ_BYTES) return readSaved(dir, file);
    for await (const _chunk of streamSaved(dir, file));
    return undefined;
  } catch (error) {
    if (error instanceof HarmedFile) return error;
    throw error;
  }
}

const isEdited = (dir: string, store: Store, row: SavedRow): boolean =>
  sizeOnDisk(dir, row.path) !== undefined && conditionOf(store, row, join(dir, row.path)) === 'edited';

/** Reads every file of the copy, follows the links in them, and adds what the ledger knows to be lacking. */
export async function verifyCopy(dir: string, onProgress?: OnProgress, prove?: Prover): Promise<FolderVerification> {
  const { settings } = readProject(dir);
  if (isLocked(dir)) throw new Refusal('project-busy', `${dir} is being copied. Stop it, or wait for it to finish.`);
  using store = Store.read(dir);
  try {
    const result: FolderVerification = { ...store.ledger.verification(), edited: [], damaged: [] };
    const steps = new Steps(result.files, onProgress);
    const waiting = new Set(store.meta.get('deferred')?.flat());
    const links = new LinkCheck(store, settings);

    const { bytes, checksum = null } = store.meta.get('entry') ?? {};
    const entryPage = bytes && (await inspect(dir, { path: 'index.html', bytes, checksum }, false));
    const isUsers = (sizeOnDisk(dir, 'index.html') ?? 0) > (bytes ?? 0);
    if (entryPage instanceof HarmedFile)
      addGap(isUsers ? result.edited : result.gaps, isUsers ? 'edited' : entryPage.reason, {
        url: 'index.html',
        referrer: null,
      });

    for (const row of store.files.all()) {
      const isDocument = isScannable(row.type ?? '') && row.type !== DASH && store.documents.has(row.id);
      const found = await inspect(dir, row, isDocument);
      const isHarmed = found instanceof HarmedFile;
      // What waits for another program to close it is listed already.
      if (isHarmed && waiting.has(row.path)) continue;
      if (
        isHarmed
          ? isEdited(dir, store, row)
          : row.reason === 'edited' && store.captures.byId(row.capture)?.form === 'edit'
      ) {
        addGap(result.edited, 'edited', { url: row.url, referrer: null });
      } else if (isHarmed || store.documents.isDue(row.id)) {
        addGap(result.gaps, isHarmed ? found.reason : 'file-damaged', {
          url: row.url,
          referrer: store.addresses.byId(row.referrer ?? 0)?.url ?? null,
        });
        result.damaged.push(row.id);
      } else if (found && isDocument) {
        const faults = await links.faultsIn(row, found);
        for (const url of faults) addGap(result.gaps, 'link-broken', { url, referrer: row.url });
        if (faults.length > 0) result.damaged.push(row.id);
      }
      await steps.take();
    }
    for (const file of store.scripts.replayFiles()) {
      const found = await inspect(dir, file, false);
      if (found instanceof HarmedFile) addGap(result.gaps, found.reason, { url: file.path, referrer: null });
    }
    if (!prove) return result;
    const { opened, failed } = await prove(dir, store, settings);
    const gaps = [...result.gaps.filter(({ reason }) => reason !== 'fails-offline'), ...proofGaps(failed)];
    return { ...result, opened, failed, gaps };
  } catch (error) {
    throw explainFault(error, dir);
  }
}
