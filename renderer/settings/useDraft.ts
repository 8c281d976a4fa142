import { useSessionStorage } from '@mantine/hooks';
import { useSuspenseQuery } from '@tanstack/react-query';
import type { SecretsInput } from '../../app/api.ts';
import type { SettingName } from '../../app/options.ts';
import type { Settings } from '../../app/project.ts';
import { api } from '../connection/index.ts';
import { settingsQuery } from '../state/queries.ts';
import { configure } from '../state/settings.ts';
import { type Draft, draftOf, type Edits, rebased, toTyped } from './draft.ts';

/** The browser may write session storage to disk, so `user:password@` stays out of it. */
const withoutPasswords = (_key: string, value: unknown): unknown =>
  typeof value === 'string' ? value.replace(/(?<=^|\s|\/\/)[^\s/:]+:[^\s/]*@/g, '') : value;

/** State that outlives a reload, or a look at another screen. */
export function useKept<T>(key: string, defaultValue: T) {
  return useSessionStorage<T>({
    key,
    defaultValue,
    getInitialValueInEffect: false,
    sync: false,
    serialize: (value) => JSON.stringify(value, withoutPasswords),
  });
}

/** Edits, and what each of those settings was when it was edited. */
const UNTOUCHED: { edits: Edits; base: Edits } = { edits: {}, base: {} };
/** The terminal and a running copy change settings too. */
const LOOK_AGAIN_MS = 2000;

export interface KeptDraft extends Draft {
  reset(): void;
  /** Saves the edits on top of what is saved by now. */
  apply(secrets?: SecretsInput, more?: Partial<Settings>): Promise<void>;
}

/** Edits to a copy's settings. Each `form` keeps its own until they are applied or discarded. */
export function useDraft(id: string, form: string): KeptDraft {
  const { data: saved } = useSuspenseQuery({ ...settingsQuery(id), refetchInterval: LOOK_AGAIN_MS });
  const [kept, keep] = useKept(`${form} draft ${id}`, UNTOUCHED);
  const draftOn = (settings: Settings): Draft =>
    draftOf(settings, rebased(kept.edits, kept.base, settings), (update) =>
      keep((old) => {
        const edits = update(rebased(old.edits, old.base, settings));
        const names = Object.keys(edits) as SettingName[];
        return { edits, base: Object.fromEntries(names.map((name) => [name, toTyped(name, settings[name])])) };
      }),
    );
  const reset = () => keep(UNTOUCHED);
  return {
    ...draftOn(saved),
    reset,
    async apply(secrets, more) {
      await configure(id, { ...draftOn(await api.getSettings(id)).change, ...more }, secrets);
      reset();
    },
  };
}
