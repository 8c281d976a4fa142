import { notifications } from '@mantine/notifications';

const closeButtonProps = { 'aria-label': 'Dismiss' };

export function announce(message: string): void {
  notifications.show({ message, closeButtonProps, withBorder: true, role: 'status' });
}

/** Runs what a button asked for. A refusal is shown in its own words. */
export async function attempt(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    const { message } = error as Error;
    notifications.show({
      title: 'That did not work',
      message,
      color: 'red',
      autoClose: 12_000,
      closeButtonProps,
      withBorder: true,
    });
  }
}
