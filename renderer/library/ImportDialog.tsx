import { Code, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { ARCHIVE_KINDS, type ArchiveFacts } from '../../app/imports.ts';
import { api } from '../connection/index.ts';
import { DialogForm } from '../shared/dialogs.tsx';
import { shortUrl } from '../shared/format.ts';
import { Notice } from '../shared/Notice.tsx';
import { PathField } from '../shared/PathField.tsx';
import { adopt } from '../state/copies.ts';
import { showCopy } from '../state/routes.ts';

export function ImportDialog({ archive, proposed }: { archive: ArchiveFacts; proposed: string }) {
  const [name, setName] = useState(archive.name);
  const [folder, setFolder] = useState(proposed);
  async function submit(): Promise<void> {
    const copy = await api.importArchive(archive.path, name, folder);
    adopt(copy);
    showCopy(copy.id);
  }
  return (
    <DialogForm verb="Import" ready={name.trim() !== '' && folder.trim() !== ''} submit={submit}>
      <Text size="sm" className="wraps">
        This {ARCHIVE_KINDS[archive.kind]} holds <b>{shortUrl(archive.settings.startUrls[0] ?? '')}</b>. Sitefold makes
        a copy from it that you can read, search and update. That needs no connection, and leaves the original as it is.
      </Text>
      <TextInput label="Name" value={name} onChange={(event) => setName(event.currentTarget.value)} data-autofocus />
      <PathField kind="folder" label="Folder for the copy" value={folder} onChange={setFolder} />
      {archive.unmatched.length > 0 && (
        <Notice tone="plain" title="Some of its options have no equal in Sitefold">
          Later updates will do without <Code>{archive.unmatched.join(' ')}</Code>
        </Notice>
      )}
    </DialogForm>
  );
}
