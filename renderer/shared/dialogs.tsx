import { Button, Group, Stack, Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ActionButton } from './ActionButton.tsx';
import { ErrorNotice } from './Notice.tsx';

export const closeDialog = (): void => modals.closeAll();

let modalId = '';

export function openDialog(title: string, children: ReactNode, size = 520): void {
  modalId = modals.open({ title, children, size });
}

/** Keeps the open dialog from being dismissed while its work is under way. */
export function lockDialog(locked: boolean): void {
  modals.updateModal({ modalId, withCloseButton: !locked, closeOnEscape: !locked, closeOnClickOutside: !locked });
}

/** The foot of a dialog: a way out, then the dialog's own buttons. */
export const DialogButtons = ({ leave = 'Cancel', children }: { leave?: string; children?: ReactNode }) => (
  <Group justify="flex-end" gap="xs" mt="lg">
    <Button variant="default" onClick={closeDialog}>
      {leave}
    </Button>
    {children}
  </Group>
);

interface FormProps {
  verb: string;
  ready?: boolean;
  submit(): Promise<unknown>;
  children: ReactNode;
}

/** A dialog that closes when `submit` succeeds, and otherwise stays and says why. */
export function DialogForm({ verb, ready = true, submit, children }: FormProps) {
  const task = useMutation({ mutationFn: submit, onSuccess: closeDialog });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        task.mutate();
      }}
    >
      <Stack>
        {children}
        <ErrorNotice error={task.error} />
      </Stack>
      <DialogButtons>
        <Button type="submit" disabled={!ready} loading={task.isPending}>
          {verb}
        </Button>
      </DialogButtons>
    </form>
  );
}

interface Question {
  title: string;
  consequence: string;
  verb: string;
  action(): Promise<unknown>;
}

/** Asks before something that cannot be taken back. */
export function askFirst({ title, consequence, verb, action }: Question): void {
  openDialog(
    title,
    <>
      <Text size="sm">{consequence}</Text>
      <DialogButtons>
        <ActionButton color="red.9" action={() => action().then(closeDialog)}>
          {verb}
        </ActionButton>
      </DialogButtons>
    </>,
  );
}
