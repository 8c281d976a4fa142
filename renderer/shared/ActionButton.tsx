import { Button, type ButtonProps, type ElementProps, Loader } from '@mantine/core';
import { useState } from 'react';
import { attempt } from './attempt.ts';

type Props = ButtonProps & ElementProps<'button', keyof ButtonProps | 'onClick'> & { action: () => unknown };

/** A button for a call to the service. It ignores clicks while busy, but stays enabled so that it keeps the focus. */
export function ActionButton({ action, leftSection, ...props }: Props) {
  const [busy, setBusy] = useState(false);
  async function run() {
    if (busy) return;
    setBusy(true);
    await attempt(action);
    setBusy(false);
  }
  return (
    <Button
      {...props}
      aria-busy={busy}
      leftSection={busy && leftSection ? <Loader size={16} color="currentColor" /> : leftSection}
      onClick={run}
    />
  );
}
