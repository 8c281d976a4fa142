import { TextInput, type TextInputProps } from '@mantine/core';
import { api } from '../connection/index.ts';
import { useEnvironment } from '../state/queries.ts';
import { ActionButton } from './ActionButton.tsx';

export type PathKind = 'folder' | 'file' | 'new-file';

export const choosePath = (kind: PathKind, start: string): Promise<string | null> =>
  kind === 'folder'
    ? api.chooseFolder(start || undefined)
    : kind === 'file'
      ? api.chooseFile()
      : api.chooseSavePath(start);

interface Props extends Omit<TextInputProps, 'value' | 'onChange'> {
  kind: PathKind;
  value: string;
  onChange(path: string): void;
}

/** A path that can be typed, or picked where the system has dialogs. */
export function PathField({ kind, value, onChange, ...props }: Props) {
  const hasDialogs = useEnvironment()?.hasDialogs;
  async function browse() {
    const path = await choosePath(kind, value);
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
