import { Button } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { api } from '../connection/index.ts';
import { closeDialog, DialogButtons, openDialog } from '../shared/dialogs.tsx';
import { PathField } from '../shared/PathField.tsx';
import { adopt } from '../state/copies.ts';
import { environmentQuery, queries } from '../state/queries.ts';
import { showCopy } from '../state/routes.ts';

async function open(folder: string): Promise<void> {
  const copy = await api.openFolder(folder);
  adopt(copy);
  showCopy(copy.id);
}

function TypedFolder() {
  const [folder, setFolder] = useState('');
  const opening = useMutation({ mutationFn: open, onSuccess: closeDialog });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        opening.mutate(folder.trim());
      }}
    >
      <PathField
        kind="folder"
        label="Folder"
        description="The full path of a copy made on another computer, or from the terminal."
        value={folder}
        onChange={setFolder}
        error={opening.error?.message}
        data-autofocus
      />
      <DialogButtons>
        <Button type="submit" disabled={!folder.trim()} loading={opening.isPending}>
          Open
        </Button>
      </DialogButtons>
    </form>
  );
}

/** Adds a project folder made elsewhere to the library. */
export async function openFolder(): Promise<void> {
  const { hasDialogs } = await queries.ensureQueryData(environmentQuery);
  if (!hasDialogs) return openDialog('Open a copy', <TypedFolder />);
  const folder = await api.chooseFolder();
  if (folder) await open(folder);
}
