import { NativeSelect, Switch, Textarea, TextInput } from '@mantine/core';
import type { ChangeEvent } from 'react';
import { defaultOf, SETTING_FIELDS, type SettingName } from '../../app/options.ts';
import type { Draft } from './draft.ts';

function placeholderOf(name: SettingName): string {
  const { kind, example } = SETTING_FIELDS[name];
  if (kind === 'list') return `Example: ${example}`;
  if (kind === 'size') return `No limit (example: ${example})`;
  if (kind === 'text') return example ? `Example: ${example}` : 'Automatic';
  return String(defaultOf(name) ?? (name === 'connections' ? 'Automatic' : 'No limit'));
}

/** The control for any one setting, from the same description as its command-line option. */
export function SettingInput({ name, draft, brief }: { name: SettingName; draft: Draft; brief?: boolean }) {
  const { kind, label, help, choices } = SETTING_FIELDS[name];
  const typed = draft.typed(name);
  const words = {
    label,
    description: brief ? undefined : kind === 'list' ? `${help} One per line.` : help,
    error: draft.errors[name],
  };
  if (typeof typed === 'boolean') {
    return <Switch {...words} checked={typed} onChange={(event) => draft.set(name, event.currentTarget.checked)} />;
  }
  const field = {
    ...words,
    value: typed,
    onChange: (event: ChangeEvent<{ value: string }>) => draft.set(name, event.currentTarget.value),
  };
  if (choices) return <NativeSelect {...field} data={choices.map(({ value, label }) => ({ value, label }))} />;
  const text = { ...field, placeholder: placeholderOf(name), spellCheck: false };
  if (kind === 'list') return <Textarea {...text} autosize maxRows={10} />;
  return <TextInput {...text} className={kind === 'text' ? undefined : 'half'} />;
}
