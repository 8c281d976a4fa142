import type { Copy } from '../../app/api.ts';
import { changedSettings } from '../../app/options.ts';
import { api } from '../connection/index.ts';
import { toTyped } from '../settings/draft.ts';
import { showWizard } from '../state/routes.ts';
import { ANSWERS_KEY, type Answers } from './answers.ts';

/** Takes a copy that saved nothing back to the wizard, where its name and folder follow the new address. */
export async function correctAddress({ id }: Copy): Promise<void> {
  const settings = await api.getSettings(id);
  const edits = Object.fromEntries(changedSettings(settings).map((name) => [name, toTyped(name, settings[name])]));
  const answers: Answers = { step: 0, typed: settings.startUrls.join('\n'), edits };
  sessionStorage.setItem(ANSWERS_KEY, JSON.stringify(answers));
  showWizard();
  await api.removeCopy(id, true, true);
}
