import { Radio, SimpleGrid, Text } from '@mantine/core';
import { useState } from 'react';
import type { Copy } from '../../app/api.ts';
import type { Interval } from '../../app/schedule.ts';
import { api } from '../connection/index.ts';
import { Choice } from '../shared/Choice.tsx';
import { DialogForm } from '../shared/dialogs.tsx';
import { day } from '../shared/format.ts';

const CHOICES: Record<Interval | 'never', [label: string, about: string]> = {
  never: ['Only when I ask', 'The copy stays as it is.'],
  daily: ['Daily', 'For news and forums.'],
  weekly: ['Weekly', 'For blogs and wikis.'],
  monthly: ['Monthly', 'For manuals and archives.'],
};

export function ScheduleDialog({ copy: { id, schedule } }: { copy: Copy }) {
  const [every, setEvery] = useState<Interval | 'never'>(schedule?.every ?? 'never');
  return (
    <DialogForm verb="Save" submit={() => api.schedule(id, every === 'never' ? undefined : every)}>
      <Radio.Group value={every} onChange={setEvery} label="Update this copy">
        <SimpleGrid cols={2} spacing="xs" mt={6}>
          {Object.entries(CHOICES).map(([value, [label, about]]) => (
            <Choice key={value} value={value} label={label} about={about} />
          ))}
        </SimpleGrid>
      </Radio.Group>
      <Text size="sm" c="dimmed">
        Updates run while Sitefold is open, and catch up when you open it again. You hear of one only if pages changed,
        and every earlier version is kept.
        {schedule?.every === every && ` The next is due on ${day(new Date(schedule.dueAt).toISOString())}.`}
      </Text>
    </DialogForm>
  );
}
