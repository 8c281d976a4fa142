import { Button, CopyButton, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Copy } from '../../app/api.ts';
import { equivalentCommand } from '../../app/options.ts';
import { DialogButtons } from '../shared/dialogs.tsx';
import { ErrorNotice } from '../shared/Notice.tsx';
import { Loading } from '../shared/Placeholder.tsx';
import { settingsQuery } from '../state/queries.ts';

export function CommandDialog({ copy }: { copy: Copy }) {
  const { data: settings, error } = useQuery(settingsQuery(copy.id));
  if (!settings) return error ? <ErrorNotice error={error} /> : <Loading />;
  const command = equivalentCommand(settings, copy.folder);
  return (
    <>
      <Text size="sm" mb="sm">
        This makes the same copy from a terminal. Cookies, headers and passwords are left out.
      </Text>
      <pre className="command">{command}</pre>
      <DialogButtons leave="Done">
        <CopyButton value={command}>
          {({ copied, copy: toClipboard }) => (
            <Button onClick={toClipboard}>{copied ? 'Copied' : 'Copy to clipboard'}</Button>
          )}
        </CopyButton>
      </DialogButtons>
    </>
  );
}
