import { ActionIcon, Button, Group, Text, Tooltip } from '@mantine/core';
import { IconBooks, IconPlugConnectedX, IconSettings } from '@tabler/icons-react';
import { Link, useLocation } from 'wouter';
import logo from '../../assets/logo.svg';
import { healthOf } from '../copy/health.ts';
import { attempt } from '../shared/attempt.ts';
import { openDialog } from '../shared/dialogs.tsx';
import { useLibrary } from '../state/copies.ts';
import { copyRoute } from '../state/routes.ts';

const MOST_SHORTCUTS = 3;

export async function openPreferences(): Promise<void> {
  const { Preferences } = await import('./Preferences.tsx');
  openDialog('Preferences', <Preferences />);
}

/** Copies that are running out of sight, one click away. */
function RunningCopies() {
  const [location] = useLocation();
  const copies = useLibrary((library) => library.copies) ?? [];
  if (location === '/') return null;
  return copies
    .filter((copy) => copy.status === 'running' && !location.includes(copy.id))
    .slice(0, MOST_SHORTCUTS)
    .map((copy) => {
      const { icon: Icon, label, tone } = healthOf(copy);
      return (
        <Link key={copy.id} href={copyRoute(copy.id)} className="tag" data-tone={tone}>
          <Icon size={14} aria-label={label} />
          <span className="clip">{copy.name}</span>
        </Link>
      );
    });
}

export function TopBar() {
  const connected = useLibrary((library) => library.connected);
  return (
    <header>
      <Group className="top-bar" gap="xs" wrap="nowrap">
        <img src={logo} alt="" width={26} height={26} />
        <Text fw={650} mr="sm" lts="-0.01em">
          Sitefold
        </Text>
        <Button
          component={Link}
          href="/"
          variant="subtle"
          color="gray"
          size="compact-sm"
          mr="auto"
          leftSection={<IconBooks size={16} aria-hidden />}
        >
          Library
        </Button>
        <RunningCopies />
        <Tooltip label="Preferences">
          <ActionIcon variant="subtle" color="gray" aria-label="Preferences" onClick={() => attempt(openPreferences)}>
            <IconSettings size={18} />
          </ActionIcon>
        </Tooltip>
      </Group>
      {!connected && (
        <Group role="alert" className="banner" data-tone="warn" gap="xs" justify="center">
          <IconPlugConnectedX size={16} aria-hidden />
          This window has lost touch with Sitefold. If Sitefold was closed, start it again: nothing saved is lost.
        </Group>
      )}
    </header>
  );
}
