import { Center, Loader, Stack, Text } from '@mantine/core';
import type { Icon } from '@tabler/icons-react';
import type { ReactNode } from 'react';

interface Props {
  icon: Icon;
  title: string;
  children: ReactNode;
  action?: ReactNode;
}

/** Stands where a list or a screen has nothing to show, and says why. */
export function Placeholder({ icon: Shape, title, children, action }: Props) {
  return (
    <Stack align="center" justify="center" gap={4} p="xl" ta="center" flex={1}>
      <span className="medallion" data-tone="plain">
        <Shape size={22} stroke={1.6} aria-hidden />
      </span>
      <Text fw={600} mt="xs">
        {title}
      </Text>
      <Text size="sm" c="dimmed" maw={460} mb="xs" className="wraps">
        {children}
      </Text>
      {action}
    </Stack>
  );
}

export const Loading = () => (
  <Center p="xl" flex={1} role="status" aria-label="Loading" className="late">
    <Loader size="sm" />
  </Center>
);
