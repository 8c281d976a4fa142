import { Button, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { ActionButton } from '../shared/ActionButton.tsx';

interface Props {
  dirty: boolean;
  valid: boolean;
  apply(): Promise<void>;
  discard(): void;
  /** What applying would do. */
  children: ReactNode;
}

export function ApplyBar({ dirty, valid, apply, discard, children }: Props) {
  const note = valid ? children : 'Correct the marked field to apply your changes.';
  return (
    <Group className="panel apply-bar" data-dirty={dirty} gap="xs" wrap="nowrap">
      <Text size="sm" component="div" className="fill" role="status" c={dirty ? undefined : 'dimmed'}>
        {dirty ? note : 'No changes to apply.'}
      </Text>
      <Button variant="default" disabled={!dirty} onClick={discard}>
        Discard
      </Button>
      <ActionButton disabled={!dirty || !valid} action={apply}>
        Apply
      </ActionButton>
    </Group>
  );
}
