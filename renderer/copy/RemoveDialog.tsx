import { Radio, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import type { Copy } from '../../app/api.ts';
import { Refusal } from '../../app/errors.ts';
import { counted, formatBytes } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { Choice } from '../shared/Choice.tsx';
import { closeDialog, DialogButtons } from '../shared/dialogs.tsx';
import { Notice } from '../shared/Notice.tsx';
import { useEnvironment } from '../state/queries.ts';
import { showLibrary } from '../state/routes.ts';

export function RemoveDialog({ copy }: { copy: Copy }) {
  const [choice, setChoice] = useState('keep');
  const [binTrouble, setBinTrouble] = useState<string>();
  const forGood = binTrouble !== undefined;
  const fate = useEnvironment()?.host === 'desktop' && !forGood ? 'go to the bin' : 'are deleted for good';
  async function remove() {
    try {
      await api.removeCopy(copy.id, choice === 'delete', forGood);
    } catch (error) {
      if (error instanceof Refusal && error.code === 'no-bin') return setBinTrouble(error.message);
      throw error;
    }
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
            {forGood && (
              <Notice tone="bad" title="Nothing was deleted">
                {binTrouble}
              </Notice>
            )}
          </Stack>
        </Radio.Group>
      )}
      <DialogButtons>
        <ActionButton color="red.9" action={remove}>
          {choice === 'keep' ? 'Remove' : forGood ? 'Delete for good' : 'Remove and delete'}
        </ActionButton>
      </DialogButtons>
    </>
  );
}
