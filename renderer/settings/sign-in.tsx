import { Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import type { Settings } from '../../app/project.ts';
import { api } from '../connection/index.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { attempt } from '../shared/attempt.ts';
import { closeDialog, DialogButtons } from '../shared/dialogs.tsx';

/**
 * Opens the site in a browser window and waits for the person. Gives the ticket, unless they back out.
 * `copy` is an id, or the wizard's settings.
 */
export async function signIn(url: string, copy: string | Settings): Promise<string | undefined> {
  const ticket = await api.signIn(url, copy);
  const id = typeof copy === 'string' ? copy : undefined;
  return new Promise((resolve) => {
    let finished = false;
    async function finish() {
      await api.finishSignIn(ticket, id);
      finished = true;
      closeDialog();
    }
    modals.open({
      title: 'Sign in to the site',
      size: 520,
      closeOnClickOutside: false,
      onClose() {
        if (!finished) void attempt(() => api.cancelSignIn(ticket));
        resolve(finished ? ticket : undefined);
      },
      children: (
        <>
          <Text size="sm">
            The site has opened in a window of its own. Sign in there as you always do, then come back here. Sitefold
            keeps the session, and never sees a password that you type into the page.
          </Text>
          <DialogButtons>
            <ActionButton action={finish}>I have signed in</ActionButton>
          </DialogButtons>
        </>
      ),
    });
  });
}
