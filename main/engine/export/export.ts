import { Refusal } from '../../../app/errors.ts';
import type { ExportFormat, LeftOut } from '../../../app/ledger.ts';
import { readProject } from '../project.ts';
import { explainFault } from '../store/faults.ts';
import { isLocked } from '../store/lock.ts';
import { Store } from '../store/store.ts';
import { type OnProgress, Steps } from '../verify/steps.ts';
import { FolderFiles } from './files.ts';
import type { Exported, ExportedCopy } from './source.ts';
import { writeWhole } from './target.ts';

export interface ExportOptions {
  format: ExportFormat;
  to: string;
  /** For `html`: the id of the page. Without it, the first page. */
  page?: number;
  signal?: AbortSignal;
  onProgress?: OnProgress;
}

type Writer = (source: ExportedCopy, draft: string, to: string) => Promise<Exported>;

const WRITERS: Record<ExportFormat, () => Promise<Writer>> = {
  folder: async () => (await import('./folder.ts')).writeFolder,
  zip: async () => (await import('./zip.ts')).writeZip,
  warc: async () => (await import('./warc.ts')).writeWarc,
  wacz: async () => (await import('./wacz.ts')).writeWacz,
  zim: async () => (await import('./zim/zim.ts')).writeZim,
  epub: async () => (await import('./articles/epub.ts')).writeEpub,
  markdown: async () => (await import('./articles/markdown.ts')).writeMarkdown,
  html: async () => (await import('./single-page.ts')).writeSinglePage,
};

/** The format that a path's ending asks for. */
export function formatOf(path: string): ExportFormat {
  const ending = /\.(zip|zim|epub|html?|wacz|warc)(?:(?<=warc)\.gz)?$/i.exec(path)?.[1]?.replace(/^htm$/i, 'html');
  if (!ending && /\.(?:tar|t?gz|bz2|xz|zst|7z|rar)$/i.test(path)) {
    throw new Refusal(
      'bad-input',
      `Cannot make ${path}: an archive's name ends in .zip, .zim, .epub, .warc, .warc.gz or .wacz.`,
    );
  }
  if (/\.(?:md|markdown)$/i.test(path)) return 'markdown';
  return (ending?.toLowerCase() ?? 'folder') as ExportFormat;
}

/** Writes the copy to `to`: whole or not at all, and never over anything. */
export async function exportCopy(
  dir: string,
  { format, to, page, signal, onProgress }: ExportOptions,
): Promise<Exported & { leftOut: LeftOut }> {
  if (page !== undefined && format !== 'html') throw new Refusal('bad-input', 'Only the html format exports one page.');
  const project = readProject(dir);
  if (isLocked(dir)) throw new Refusal('project-busy', `${dir} is being copied. Stop it, or wait for it to finish.`);
  using store = Store.read(dir);
  try {
    store.freeze();
    const { saved } = store.ledger.counts();
    if (saved === 0) throw new Refusal('nothing-to-do', `${dir} holds no saved files, so there is nothing to export.`);
    const files = new FolderFiles(dir, store, signal);
    const source = { dir, project, store, files, page, steps: new Steps(saved, onProgress, signal) };
    const write = await WRITERS[format]();
    return await writeWhole({ dir, to, isFolder: format === 'folder' || format === 'markdown' }, async (draft) => {
      const exported = await write(source, draft, to);
      signal?.throwIfAborted();
      return { ...exported, leftOut: files.leftOut };
    });
  } catch (error) {
    if (signal?.aborted) throw new Refusal('cancelled', 'The export was cancelled. Nothing was written.');
    const explained = explainFault(error, to);
    const isSystemFault = explained instanceof Error && 'syscall' in explained;
    throw isSystemFault ? new Refusal('cannot-write', `Cannot write ${to}: ${explained.message}`) : explained;
  }
}
