import { Refusal } from '../../../app/errors.ts';
import type { ExportFormat } from '../../../app/ledger.ts';
import { readProject } from '../project.ts';
import { explainFault } from '../store/faults.ts';
import { isLocked } from '../store/lock.ts';
import { Store } from '../store/store.ts';
import { type OnProgress, Steps } from '../verify/steps.ts';
import type { Exported, ExportedCopy } from './source.ts';
import { writeWhole } from './target.ts';

export interface ExportOptions {
  format: ExportFormat;
  to: string;
  signal?: AbortSignal;
  onProgress?: OnProgress;
}

type Writer = (source: ExportedCopy, draft: string, to: string) => Promise<Exported>;

const WRITERS: Record<ExportFormat, () => Promise<Writer>> = {
  folder: async () => (await import('./folder.ts')).writeFolder,
  zip: async () => (await import('./zip.ts')).writeZip,
  warc: async () => (await import('./warc.ts')).writeWarc,
  wacz: async () => (await import('./wacz.ts')).writeWacz,
};

/** The format that a path's ending asks for. */
export function formatOf(path: string): ExportFormat {
  const ending = /\.(zip|wacz|warc)(?:(?<=warc)\.gz)?$/i.exec(path)?.[1];
  if (!ending && /\.(?:tar|t?gz|bz2|xz|zst|7z|rar)$/i.test(path)) {
    throw new Refusal('bad-input', `Cannot make ${path}: an archive's name ends in .zip, .warc, .warc.gz or .wacz.`);
  }
  return (ending?.toLowerCase() ?? 'folder') as ExportFormat;
}

/** Writes the copy to `to`: whole or not at all, and never over anything. */
export async function exportCopy(dir: string, { format, to, signal, onProgress }: ExportOptions): Promise<Exported> {
  const project = readProject(dir);
  if (isLocked(dir)) throw new Refusal('project-busy', `${dir} is being copied. Stop it, or wait for it to finish.`);
  using store = Store.read(dir);
  try {
    store.freeze();
    const { saved } = store.ledger.counts();
    if (saved === 0) throw new Refusal('nothing-to-do', `${dir} holds no saved files, so there is nothing to export.`);
    const source = { dir, project, store, steps: new Steps(saved, onProgress, signal) };
    const write = await WRITERS[format]();
    return await writeWhole({ dir, to, isFolder: format === 'folder' }, async (draft) => {
      const exported = await write(source, draft, to);
      signal?.throwIfAborted();
      return exported;
    });
  } catch (error) {
    if (signal?.aborted) throw new Refusal('cancelled', 'The export was cancelled. Nothing was written.');
    const explained = explainFault(error, to);
    const isSystemFault = explained instanceof Error && 'syscall' in explained;
    throw isSystemFault ? new Refusal('cannot-write', `Cannot write ${to}: ${explained.message}`) : explained;
  }
}
