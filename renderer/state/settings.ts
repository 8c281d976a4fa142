import type { Copy, SecretsInput } from '../../app/api.ts';
import type { Settings } from '../../app/project.ts';
import { api } from '../connection/index.ts';
import { refresh } from './queries.ts';

export async function configure(id: string, change: Partial<Settings>, secrets?: SecretsInput): Promise<void> {
  await api.configure(id, change, secrets);
  await refresh(id);
}

/** Lifts the limit that a copy ended at. */
export const copyTheRest = ({ id, outcome }: Copy): Promise<void> =>
  configure(id, outcome?.limit === 'size-limit' ? { maxSize: null } : { maxPages: null });

type ListName = { [Name in keyof Settings]: Settings[Name] extends string[] ? Name : never }[keyof Settings];

/** Puts `entry` last in a list setting, where it wins over the others. */
export async function append(id: string, name: ListName, entry: string): Promise<void> {
  const list = (await api.getSettings(id))[name];
  await configure(id, { [name]: [...list.filter((other) => other !== entry), entry] });
}
