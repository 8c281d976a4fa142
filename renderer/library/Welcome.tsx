import { Button, Group, SimpleGrid, Stack, Text, Title } from '@mantine/core';
import { IconFolder, IconPlayerPlay, IconPlus, IconSearch, IconShieldCheck } from '@tabler/icons-react';
import logo from '../../assets/logo.svg';
import { api } from '../connection/index.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { adopt } from '../state/copies.ts';
import { showCopy, showWizard } from '../state/routes.ts';
import { openArchive, openFolder } from './open-folder.ts';

const PROMISES = [
  { icon: IconFolder, title: 'An ordinary folder', text: 'Pages, pictures and styles that open in any browser.' },
  { icon: IconSearch, title: 'Easy to find things', text: 'Search every word, here or in a copy you pass on.' },
  { icon: IconShieldCheck, title: 'Yours to keep', text: 'Updates keep the pages that the site has dropped.' },
];

async function tryDemo(): Promise<void> {
  const copy = await api.createDemo();
  adopt(copy);
  showCopy(copy.id);
}

/** The library before its first copy. */
export function Welcome() {
  return (
    <Stack align="center" justify="center" flex={1} p="xl" gap={0} ta="center" className="welcome">
      <img src={logo} alt="" width={84} height={84} />
      <Title order={1} mt="lg" fz="2.25rem">
        Keep a website for good
      </Title>
      <Text c="dimmed" size="lg" mt="xs" maw={480}>
        Give Sitefold an address. It copies the site into a folder that you can read without a connection.
      </Text>
      <Group mt="xl" gap="sm">
        <Button size="md" leftSection={<IconPlus size={18} />} onClick={showWizard}>
          New copy
        </Button>
        <ActionButton size="md" variant="default" leftSection={<IconPlayerPlay size={16} />} action={tryDemo}>
          Try the demo site
        </ActionButton>
      </Group>
      <Group mt="sm" gap={0}>
        <ActionButton variant="subtle" color="gray" action={openFolder}>
          Open a folder copied earlier
        </ActionButton>
        <ActionButton variant="subtle" color="gray" action={openArchive}>
          Import from HTTrack or an archive
        </ActionButton>
      </Group>
      <SimpleGrid cols={3} spacing="md" mt={48} maw={760}>
        {PROMISES.map(({ icon: Shape, title, text }) => (
          <Stack key={title} className="panel" p="lg" gap={2} ta="left">
            <Shape size={22} stroke={1.6} color="var(--good)" aria-hidden />
            <Text fw={600} size="sm" mt="xs">
              {title}
            </Text>
            <Text size="sm" c="dimmed">
              {text}
            </Text>
          </Stack>
        ))}
      </SimpleGrid>
    </Stack>
  );
}
