import { Button, Group, Progress, Radio, SimpleGrid, Stack, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { Copy } from '../../app/api.ts';
import { Refusal } from '../../app/errors.ts';
import type { ExportFormat } from '../../app/ledger.ts';
import { counted, formatBytes } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { Choice } from '../shared/Choice.tsx';
import { DialogButtons, lockDialog } from '../shared/dialogs.tsx';
import { ErrorNotice, Notice } from '../shared/Notice.tsx';
import { PathField } from '../shared/PathField.tsx';
import { useTaskPercent } from '../state/tasks.ts';

const FORMATS: Record<ExportFormat, { label: string; about: string; ending: string }> = {
  zip: { label: 'ZIP file', about: 'One file to send. Unpacked, it opens in any browser.', ending: '.zip' },
  folder: { label: 'Folder', about: 'For a USB stick or a shared drive, with its own search.', ending: '-export' },
  wacz: { label: 'WACZ archive', about: 'The original responses, for ReplayWeb.page.', ending: '.wacz' },
  warc: { label: 'WARC archive', about: 'The standard of libraries and web archives.', ending: '.warc.gz' },
};

function Exporting({ id }: { id: string }) {
  const percent = useTaskPercent(id, 'export');
  return (
    <Stack gap="xs">
      <Text size="sm">Exporting… {percent}%</Text>
      <Progress value={percent} aria-label="Export progress" />
      <Group justify="flex-end" mt="md">
        <ActionButton variant="default" autoFocus action={() => api.cancelExport(id)}>
          Cancel export
        </ActionButton>
      </Group>
    </Stack>
  );
}

export function ExportDialog({ copy }: { copy: Copy }) {
  const [format, setFormat] = useState<ExportFormat>('zip');
  const [path, setPath] = useState(copy.folder + FORMATS.zip.ending);
  const task = useMutation({
    mutationFn: () => api.exportCopy(copy.id, format, path.trim()),
    onMutate: () => lockDialog(true),
    onSettled: () => lockDialog(false),
  });

  function choose(next: ExportFormat) {
    const { ending } = FORMATS[format];
    if (path.endsWith(ending)) setPath(path.slice(0, -ending.length) + FORMATS[next].ending);
    setFormat(next);
  }

  if (task.isPending) return <Exporting id={copy.id} />;
  if (task.data) {
    return (
      <div role="status">
        <Notice tone="good" title={`Exported ${counted(task.data.files, 'file')}, ${formatBytes(task.data.bytes)}`}>
          {path}
        </Notice>
        <DialogButtons leave="Done" />
      </div>
    );
  }
  const cancelled = task.error instanceof Refusal && task.error.code === 'cancelled';
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        task.mutate();
      }}
    >
      <Stack>
        <Radio.Group value={format} onChange={choose} aria-label="Format">
          <SimpleGrid cols={2} spacing="xs">
            {Object.entries(FORMATS).map(([value, { label, about }]) => (
              <Choice key={value} value={value} label={label} about={about} />
            ))}
          </SimpleGrid>
        </Radio.Group>
        <PathField
          kind="new-file"
          label="Save as"
          description="Nothing is overwritten, and no cookie or password goes into an export."
          value={path}
          onChange={setPath}
          data-autofocus
        />
        {cancelled ? (
          <Notice tone="plain" title="The export was cancelled, and left nothing behind." />
        ) : (
          <ErrorNotice error={task.error} />
        )}
      </Stack>
      <DialogButtons>
        <Button type="submit" disabled={!path.trim()}>
          Export
        </Button>
      </DialogButtons>
    </form>
  );
}
