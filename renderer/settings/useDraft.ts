import { useSessionStorage } from '@mantine/hooks';
import { useSuspenseQuery } from '@tanstack/react-query';
import { settingsQuery } from '../state/queries.ts';
import { type Draft, draftOf, type Edits } from './draft.ts';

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

const NO_EDITS: Edits = {};

/** Edits to a copy's settings. Each `form` keeps its own until they are applied or discarded. */
export function useDraft(id: string, form: string): Draft & { reset(): void } {
  const { data: saved } = useSuspenseQuery(settingsQuery(id));
  const [edits, setEdits] = useKept(`${form} ${id}`, NO_EDITS);
  return { ...draftOf(saved, edits, setEdits), reset: () => setEdits(NO_EDITS) };
}
