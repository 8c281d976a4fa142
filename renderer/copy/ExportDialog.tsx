import { Button, Group, List, Progress, Radio, SimpleGrid, Stack, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { Copy } from '../../app/api.ts';
import { Refusal } from '../../app/errors.ts';
import type { ExportFormat, LeftOut } from '../../app/ledger.ts';
import { counted, formatBytes, formatCount } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { Choice } from '../shared/Choice.tsx';
import { DialogButtons, lockDialog } from '../shared/dialogs.tsx';
import { ErrorNotice, Notice } from '../shared/Notice.tsx';
import { PathField } from '../shared/PathField.tsx';
import { useTaskPercent } from '../state/tasks.ts';
import { PagePicker } from './PagePicker.tsx';

const FORMATS: Record<ExportFormat, { label: string; about: string; ending: string }> = {
  zip: { label: 'ZIP file', about: 'One file to send. Unpacked, it opens in any browser.', ending: '.zip' },
  folder: { label: 'Folder', about: 'For a USB stick or a shared drive, with its own search.', ending: '-export' },
  zim: { label: 'ZIM file', about: 'Open it in Kiwix, a free app for Android, iPhone and computers.', ending: '.zim' },
  epub: {
    label: 'EPUB book',
    about: 'For Kobo, Apple Books and others. A Kindle takes it through Send to Kindle.',
    ending: '.epub',
  },
  html: {
    label: 'HTML file',
    about: 'It opens in any browser, with its pictures and without scripts.',
    ending: '.html',
  },
  markdown: {
    label: 'Markdown folder',
    about: 'For Obsidian or any text editor, with pictures and links.',
    ending: '-notes',
  },
  wacz: { label: 'WACZ archive', about: 'The original responses, for ReplayWeb.page.', ending: '.wacz' },
  warc: { label: 'WARC archive', about: 'The standard of libraries and web archives.', ending: '.warc.gz' },
};

const PURPOSES: { label: string; about: string; formats: [ExportFormat, ...ExportFormat[]] }[] = [
  { label: 'Share the whole site', about: 'For another computer.', formats: ['zip', 'folder'] },
  { label: 'Read on a phone', about: 'The whole site, in one file.', formats: ['zim'] },
  { label: 'E-reader', about: 'A book, without the menus.', formats: ['epub'] },
  { label: 'Send one page', about: 'As it looks, in one file.', formats: ['html'] },
  { label: 'Notes', about: 'A text file for each page.', formats: ['markdown'] },
  { label: 'Archive', about: 'Exactly what the site sent.', formats: ['wacz', 'warc'] },
];

const MOST_SHOWN = 5;

function LeftOutNotice({ count, files }: LeftOut) {
  const shown = files.slice(0, MOST_SHOWN);
  return (
    <Notice tone="warn" title={`${counted(count, 'file')} had to be left out`}>
      <List size="sm" style={{ overflowWrap: 'anywhere' }}>
        {shown.map(({ path, why }) => (
          <List.Item key={path}>
            {path} ({why})
          </List.Item>
        ))}
        {count > shown.length && <List.Item>and {formatCount(count - shown.length)} more</List.Item>}
      </List>
      {files.some(({ why }) => why !== 'too large') && '“Check the files” in the copy’s menu can get them back.'}
    </Notice>
  );
}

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

/** With the address of a `page`, it opens on sending that one. */
export function ExportDialog({ copy, page }: { copy: Copy; page?: string }) {
  const [format, setFormat] = useState<ExportFormat>(page ? 'html' : 'zip');
  const [path, setPath] = useState(copy.folder + FORMATS[format].ending);
  const [url, setUrl] = useState(page ?? copy.url);
  const formats = PURPOSES.find((purpose) => purpose.formats.includes(format))?.formats ?? [format];
  const task = useMutation({
    mutationFn: () => api.exportCopy(copy.id, format, path.trim(), format === 'html' ? url.trim() : undefined),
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
      <Stack role="status" gap="xs">
        <Notice tone="good" title={`Exported ${counted(task.data.files, 'file')}, ${formatBytes(task.data.bytes)}`}>
          {path}
        </Notice>
        {task.data.leftOut.count > 0 && <LeftOutNotice {...task.data.leftOut} />}
        <DialogButtons leave="Done" />
      </Stack>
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
        <Radio.Group value={formats[0]} onChange={choose} label="What is it for?">
          <SimpleGrid cols={2} spacing="xs" mt={6}>
            {PURPOSES.map(({ label, about, formats: [first] }) => (
              <Choice key={first} value={first} label={label} about={about} />
            ))}
          </SimpleGrid>
        </Radio.Group>
        {formats.length > 1 ? (
          <Radio.Group value={format} onChange={choose} label="Format">
            <SimpleGrid cols={2} spacing="xs" mt={6}>
              {formats.map((value) => (
                <Radio key={value} value={value} label={FORMATS[value].label} description={FORMATS[value].about} />
              ))}
            </SimpleGrid>
          </Radio.Group>
        ) : (
          <Text size="sm">
            <b>{FORMATS[format].label}.</b> {FORMATS[format].about}
          </Text>
        )}
        {format === 'html' && <PagePicker id={copy.id} url={url} onChange={setUrl} />}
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
        <Button type="submit" disabled={!path.trim() || (format === 'html' && !url.trim())}>
          Export
        </Button>
      </DialogButtons>
    </form>
  );
}
