import { Radio, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import type { Copy } from '../../app/api.ts';
import { counted, formatBytes } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { Choice } from '../shared/Choice.tsx';
import { closeDialog, DialogButtons } from '../shared/dialogs.tsx';
import { useEnvironment } from '../state/queries.ts';
import { showLibrary } from '../state/routes.ts';

export function RemoveDialog({ copy }: { copy: Copy }) {
  const [choice, setChoice] = useState('keep');
  const fate = useEnvironment()?.host === 'desktop' ? 'go to the bin' : 'are deleted for good';
  async function remove() {
    await api.removeCopy(copy.id, choice === 'delete');
    closeDialog();
    showLibrary();
  }
  return (
    <>
      <Text size="sm" mb="md" className="wraps">
        <b>{copy.name}</b> {copy.status === 'running' && 'stops and '}leaves your library, and any sign-in held for it
        is forgotten. Its folder is {copy.folder}
      </Text>
      {copy.status !== 'unavailable' && (
        <Radio.Group value={choice} onChange={setChoice} aria-label="What happens to the files">
          <Stack gap="xs">
            <Choice value="keep" label="Keep the files" about="The folder stays, and you can open it again later." />
            <Choice
              value="delete"
              label="Delete the files too"
              about={`Its ${counted(copy.counts.saved, 'saved file')} (${formatBytes(copy.counts.bytes)}) and its records ${fate}.`}
            />
          </Stack>
        </Radio.Group>
      )}
      <DialogButtons>
        <ActionButton color="red.9" action={remove}>
          {choice === 'delete' ? 'Remove and delete' : 'Remove'}
        </ActionButton>
      </DialogButtons>
    </>
  );
}
