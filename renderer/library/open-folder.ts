import { api } from '../connection/index.ts';
import { askForPath } from '../shared/ask-for-path.tsx';
import { adopt } from '../state/copies.ts';
import { showCopy } from '../state/routes.ts';

/** Adds a project folder made elsewhere to the library. */
export const openFolder = (): Promise<void> =>
  askForPath({
    kind: 'folder',
    title: 'Open a copy',
    label: 'Folder',
    about: 'The full path of a copy made on another computer, or from the terminal.',
    verb: 'Open',
    suggested: '',
    async use(folder) {
      const copy = await api.openFolder(folder);
      adopt(copy);
      showCopy(copy.id);
    },
  });
