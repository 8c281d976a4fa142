import { Button, SimpleGrid } from '@mantine/core';
import { IconGauge } from '@tabler/icons-react';
import { useSuspenseQuery } from '@tanstack/react-query';
import { memo, Suspense, useState } from 'react';
import { draftOf, type Edits } from '../settings/draft.ts';
import { SettingInput } from '../settings/SettingInput.tsx';
import { DialogForm, openDialog } from '../shared/dialogs.tsx';
import { Loading } from '../shared/Placeholder.tsx';
import { settingsQuery } from '../state/queries.ts';
import { configure } from '../state/settings.ts';

const LIMITS = ['connections', 'maxRate', 'maxPages', 'maxSize', 'maxFileSize', 'depth'] as const;

function LimitsForm({ id }: { id: string }) {
  const [edits, setEdits] = useState<Edits>({});
  const draft = draftOf(useSuspenseQuery(settingsQuery(id)).data, edits, setEdits);
  return (
    <DialogForm verb="Apply" ready={draft.valid} submit={() => configure(id, draft.change)}>
      <SettingInput name="gentle" draft={draft} />
      <SimpleGrid cols={2}>
        {LIMITS.map((name) => (
          <SettingInput key={name} name={name} draft={draft} brief />
        ))}
      </SimpleGrid>
    </DialogForm>
  );
}

export const LiveLimits = memo(({ id }: { id: string }) => (
  <Button
    variant="subtle"
    color="gray"
    px="sm"
    leftSection={<IconGauge size={16} />}
    onClick={() =>
      openDialog(
        'Speed and limits',
        <Suspense fallback={<Loading />}>
          <LimitsForm id={id} />
        </Suspense>,
      )
    }
  >
    Speed and limits
  </Button>
));
