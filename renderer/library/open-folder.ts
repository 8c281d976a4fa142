import { createElement } from 'react';
import { Refusal } from '../../app/errors.ts';
import type { ArchiveFacts } from '../../app/imports.ts';
import { api } from '../connection/index.ts';
import { askForPath } from '../shared/ask-for-path.tsx';
import { openDialog } from '../shared/dialogs.tsx';
import { adopt } from '../state/copies.ts';
import { showCopy } from '../state/routes.ts';

async function offerImport(archive: ArchiveFacts): Promise<void> {
  const [{ ImportDialog }, { folder }] = await Promise.all([
    import('./ImportDialog.tsx'),
    api.planFolder(archive.name),
  ]);
  // After the dialog that asked for the path has closed.
  setTimeout(() => openDialog('Import an earlier copy', createElement(ImportDialog, { archive, proposed: folder })));
}

/** Adds a copy made elsewhere to the library, or offers to import what another program made. */
export async function openPath(path: string): Promise<void> {
  try {
    const copy = await api.openFolder(path);
    adopt(copy);
    showCopy(copy.id);
  } catch (error) {
    const archive = error instanceof Refusal && error.code === 'not-a-project' && (await api.findArchive(path));
    if (!archive) throw error;
    await offerImport(archive);
  }
}

export const openFolder = (): Promise<void> =>
  askForPath({
    kind: 'folder',
    title: 'Open a copy',
    label: 'Folder',
    about: 'The full path of a copy made on another computer or from the terminal, or of an HTTrack project.',
    verb: 'Open',
    suggested: '',
    use: openPath,
  });

export const openArchive = (): Promise<void> =>
  askForPath({
    kind: 'file',
    title: 'Import an archive',
    label: 'File or folder',
    about: 'The full path of a WARC file, a WACZ file or an HTTrack project.',
    verb: 'Open',
    suggested: '',
    async use(path) {
      const archive = await api.findArchive(path);
      if (!archive) throw new Refusal('bad-input', `There is no WARC file, WACZ file or HTTrack project at ${path}.`);
      await offerImport(archive);
    },
  });

/** A browser does not tell where a dropped file is, so there its path is asked for. */
export function openDropped(file: File): Promise<void> {
  const path = window.sitefold?.pathOf?.(file);
  if (path) return openPath(path);
  return /\.(?:warc|gz|wacz)$/i.test(file.name) ? openArchive() : openFolder();
}
