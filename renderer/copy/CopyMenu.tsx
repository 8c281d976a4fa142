import { ActionIcon, Menu } from '@mantine/core';
import {
  type Icon,
  IconAdjustmentsHorizontal,
  IconCalendarRepeat,
  IconDots,
  IconFolder,
  IconHistory,
  IconListCheck,
  IconPackageExport,
  IconTerminal2,
  IconTrash,
} from '@tabler/icons-react';
import type { Copy } from '../../app/api.ts';
import { api } from '../connection/index.ts';
import { attempt } from '../shared/attempt.ts';
import { openDialog } from '../shared/dialogs.tsx';
import { showCopy } from '../state/routes.ts';
import { isAtRest } from './health.ts';

export async function openExport(copy: Copy, page?: string): Promise<void> {
  const { ExportDialog } = await import('./ExportDialog.tsx');
  openDialog('Export this copy', <ExportDialog copy={copy} page={page} />, 580);
}

export async function openRemove(copy: Copy): Promise<void> {
  const { RemoveDialog } = await import('./RemoveDialog.tsx');
  openDialog('Remove this copy?', <RemoveDialog copy={copy} />);
}

export async function openVerify(copy: Copy): Promise<void> {
  const { VerifyDialog } = await import('./VerifyDialog.tsx');
  openDialog('Check the files', <VerifyDialog id={copy.id} />, 640);
}

export async function openHistory(copy: Copy): Promise<void> {
  const { HistoryDialog } = await import('./HistoryDialog.tsx');
  openDialog('History', <HistoryDialog id={copy.id} />, 680);
}

async function openSchedule(copy: Copy): Promise<void> {
  const { ScheduleDialog } = await import('./ScheduleDialog.tsx');
  openDialog('Keep up to date', <ScheduleDialog copy={copy} />);
}

async function openCommand(copy: Copy): Promise<void> {
  const { CommandDialog } = await import('./CommandDialog.tsx');
  openDialog('Equivalent command', <CommandDialog copy={copy} />, 640);
}

const item = (label: string, Shape: Icon, action: () => unknown) => (
  <Menu.Item leftSection={<Shape size={16} aria-hidden />} onClick={() => attempt(action)}>
    {label}
  </Menu.Item>
);

export function CopyMenu({ copy, size }: { copy: Copy; size: number }) {
  return (
    <Menu width={220}>
      <Menu.Target>
        <ActionIcon variant="default" size={size} aria-label={`More for ${copy.name}`}>
          <IconDots size={18} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {isAtRest(copy) && item('Export', IconPackageExport, () => openExport(copy))}
        {isAtRest(copy) && item('Check the files', IconListCheck, () => openVerify(copy))}
        {isAtRest(copy) && item('History', IconHistory, () => openHistory(copy))}
        {copy.status !== 'unavailable' && (
          <>
            {item('Keep up to date', IconCalendarRepeat, () => openSchedule(copy))}
            {item('Settings', IconAdjustmentsHorizontal, () => showCopy(copy.id, 'settings'))}
            {item('Show in folder', IconFolder, () => api.showInFolder(copy.id))}
            {item('Equivalent command', IconTerminal2, () => openCommand(copy))}
            <Menu.Divider />
          </>
        )}
        {item('Remove', IconTrash, () => openRemove(copy))}
      </Menu.Dropdown>
    </Menu>
  );
}
