import type { Copy, SecretsInput } from '../../app/api.ts';
import type { Settings } from '../../app/project.ts';
import type { RuleEdit } from '../../app/rule-edits.ts';
import { api } from '../connection/index.ts';
import { refresh } from './queries.ts';

export async function configure(id: string, change: Partial<Settings>, secrets?: SecretsInput): Promise<void> {
  await api.configure(id, change, secrets);
  await refresh(id);
}

/** Lifts the limit that a copy ended at. */
export const copyTheRest = ({ id, outcome }: Copy): Promise<void> =>
  configure(id, outcome?.limit === 'size-limit' ? { maxSize: null } : { maxPages: null });

export async function editRules(id: string, edit: RuleEdit): Promise<void> {
  await api.editRules(id, edit);
  await refresh(id);
}
