import { TextInput, type TextInputProps } from '@mantine/core';
import { api } from '../connection/index.ts';
import { useEnvironment } from '../state/queries.ts';
import { ActionButton } from './ActionButton.tsx';

interface Props extends Omit<TextInputProps, 'value' | 'onChange'> {
  kind: 'folder' | 'new-file';
  value: string;
  onChange(path: string): void;
}

/** A path that can be typed, or picked where the system has dialogs. */
export function PathField({ kind, value, onChange, ...props }: Props) {
  const hasDialogs = useEnvironment()?.hasDialogs;
  async function browse() {
    const path = await (kind === 'folder' ? api.chooseFolder(value || undefined) : api.chooseSavePath(value));
    if (path) onChange(path);
  }
  return (
    <TextInput
      {...props}
      value={value}
      spellCheck={false}
      onChange={(event) => onChange(event.currentTarget.value)}
      rightSectionWidth={84}
      rightSection={
        hasDialogs && (
          <ActionButton variant="subtle" size="compact-sm" action={browse}>
            Browse…
          </ActionButton>
        )
      }
    />
  );
}
