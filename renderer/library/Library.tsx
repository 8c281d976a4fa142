import { Button, Group, Text, TextInput, Title } from '@mantine/core';
import { useDebouncedValue, useDocumentTitle } from '@mantine/hooks';
import { IconAlertCircle, IconFolderOpen, IconPackageImport, IconPlus, IconSearch } from '@tabler/icons-react';
import { lazy, Suspense, useState } from 'react';
import { counted, formatBytes } from '../../app/wording.ts';
import { canRead } from '../copy/health.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { Loading, Placeholder } from '../shared/Placeholder.tsx';
import { loadCopies, useLibrary } from '../state/copies.ts';
import { showWizard } from '../state/routes.ts';
import { CopyCard } from './CopyCard.tsx';
import { openArchive, openFolder } from './open-folder.ts';
import { Welcome } from './Welcome.tsx';

const LibrarySearch = lazy(async () => ({ default: (await import('./LibrarySearch.tsx')).LibrarySearch }));

const TYPING_PAUSE_MS = 250;

export function Library() {
  const { copies, error } = useLibrary((library) => library);
  const [search, setSearch] = useState('');
  const [typed] = useDebouncedValue(search.trim(), TYPING_PAUSE_MS);
  useDocumentTitle('Sitefold');

  if (!copies && error) {
    return (
      <Placeholder
        icon={IconAlertCircle}
        title="Your library could not be loaded"
        action={<ActionButton action={loadCopies}>Try again</ActionButton>}
      >
        {error.message}
      </Placeholder>
    );
  }
  if (!copies) return <Loading />;
  if (copies.length === 0) return <Welcome />;

  const words = search.trim().toLowerCase();
  const shown = copies.filter((copy) => `${copy.name} ${copy.url}`.toLowerCase().includes(words));
  const bytes = copies.reduce((sum, copy) => sum + copy.counts.bytes, 0);
  return (
    <div className="screen">
      <Group gap="xs" my="xs">
        <div className="fill">
          <Title order={1}>Library</Title>
          <Text size="sm" c="dimmed">
            {counted(copies.length, 'copy', 'copies')}, {formatBytes(bytes)}
          </Text>
        </div>
        <TextInput
          type="search"
          aria-label="Search your library"
          placeholder="Search your library"
          leftSection={<IconSearch size={16} />}
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
        />
        <ActionButton variant="default" leftSection={<IconFolderOpen size={16} />} action={openFolder}>
          Open a folder
        </ActionButton>
        <ActionButton variant="default" leftSection={<IconPackageImport size={16} />} action={openArchive}>
          Import
        </ActionButton>
        <Button leftSection={<IconPlus size={16} />} onClick={showWizard}>
          New copy
        </Button>
      </Group>
      <div className="shelf">
        {shown.map((copy) => (
          <CopyCard key={copy.id} copy={copy} />
        ))}
      </div>
      {words && typed && (
        <Suspense>
          <LibrarySearch copies={copies.filter(canRead)} words={typed} hasNames={shown.length > 0} />
        </Suspense>
      )}
    </div>
  );
}
