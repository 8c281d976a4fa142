import { Button, Group, Text, Title } from '@mantine/core';
import { useDocumentTitle, useDocumentVisibility } from '@mantine/hooks';
import { IconFolderQuestion } from '@tabler/icons-react';
import { lazy, Suspense, useEffect } from 'react';
import type { Copy } from '../../app/api.ts';
import { api } from '../connection/index.ts';
import { Dashboard } from '../run/Dashboard.tsx';
import { ActionButton } from '../shared/ActionButton.tsx';
import { attempt } from '../shared/attempt.ts';
import { shortUrl } from '../shared/format.ts';
import { ErrorNotice } from '../shared/Notice.tsx';
import { Loading, Placeholder } from '../shared/Placeholder.tsx';
import { Segments } from '../shared/Segments.tsx';
import { SiteIcon } from '../shared/SiteIcon.tsx';
import { loadCopies, useCopy, useLibrary } from '../state/copies.ts';
import { readerPath, showCopy, showLibrary } from '../state/routes.ts';
import { CopyMenu } from './CopyMenu.tsx';

const Reader = lazy(async () => ({ default: (await import('../reader/Reader.tsx')).Reader }));
const RulesScreen = lazy(async () => ({ default: (await import('../rules/RulesScreen.tsx')).RulesScreen }));
const SettingsScreen = lazy(async () => ({ default: (await import('../settings/SettingsScreen.tsx')).SettingsScreen }));

const VIEWS = { overview: 'Overview', rules: 'Rules', settings: 'Settings' };

function Heading({ copy, view }: { copy: Copy; view: string }) {
  return (
    <Group gap="sm" className="copy-heading">
      <SiteIcon copy={copy} size={44} />
      <div className="headline">
        <Title order={1} size="h2" className="clip">
          {copy.name}
        </Title>
        <Text size="sm" c="dimmed" truncate>
          {shortUrl(copy.url)}
        </Text>
      </div>
      {copy.status !== 'unavailable' && (
        <Segments label="View" options={VIEWS} value={view} onChange={(name) => showCopy(copy.id, name)} />
      )}
      <CopyMenu copy={copy} size={36} />
    </Group>
  );
}

function View({ copy, view, tab }: { copy: Copy; view: string; tab?: string }) {
  if (copy.status === 'unavailable') {
    return (
      <Placeholder
        icon={IconFolderQuestion}
        title="This copy cannot be opened"
        action={<ActionButton action={loadCopies}>Look again</ActionButton>}
      >
        {copy.trouble}
      </Placeholder>
    );
  }
  if (view === 'rules') return <RulesScreen id={copy.id} running={copy.status === 'running'} />;
  if (view === 'settings') return <SettingsScreen copy={copy} />;
  return <Dashboard copy={copy} tab={tab} />;
}

export function CopyScreen({ id, view, tab }: { id: string; view: string; tab?: string }) {
  const copy = useCopy(id);
  const loaded = useLibrary((library) => library.copies !== undefined);
  const error = useLibrary((library) => library.error);
  useDocumentTitle(copy ? `${copy.name} – Sitefold` : 'Sitefold');

  const hasNews = !!copy?.unseen && copy.status !== 'running';
  const isVisible = useDocumentVisibility() === 'visible';
  useEffect(() => void (hasNews && isVisible && attempt(() => api.markLookedAt(id))), [id, hasNews, isVisible]);

  if (!loaded) return error ? <ErrorNotice error={error} /> : <Loading />;
  if (!copy) {
    return (
      <Placeholder
        icon={IconFolderQuestion}
        title="This copy is not in your library"
        action={<Button onClick={showLibrary}>Go to the library</Button>}
      >
        If its folder still exists, you can open it from the library.
      </Placeholder>
    );
  }
  if (view === 'read') {
    return (
      <div className="reader-slot">
        <Reader copy={copy} path={readerPath()} onClose={() => showCopy(id)} />
      </div>
    );
  }
  return (
    <div className="screen">
      <Heading copy={copy} view={view} />
      <Suspense fallback={<Loading />}>
        <View copy={copy} view={view} tab={tab} />
      </Suspense>
    </div>
  );
}
