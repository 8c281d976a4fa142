import type { LedgerTab } from '../../app/ledger.ts';
import { api } from '../connection/index.ts';
import { askForPath } from '../shared/ask-for-path.tsx';
import { announce } from '../shared/attempt.ts';

export const saveCsv = (id: string, tab: LedgerTab, suggested: string): Promise<void> =>
  askForPath({
    kind: 'new-file',
    title: 'Export this list as CSV',
    label: 'Save as',
    about: 'Every row of the tab, for a spreadsheet.',
    verb: 'Save',
    suggested,
    async use(path) {
      await api.saveCsv(id, tab, path);
      announce(`Saved ${path}`);
    },
  });
