import { Group, Text, Timeline } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { RunSummary } from '../../app/history.ts';
import { counted, forgettingSentence, formatBytes, runSentence } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { askFirst, closeDialog, DialogButtons } from '../shared/dialogs.tsx';
import { moment } from '../shared/format.ts';
import { ErrorNotice } from '../shared/Notice.tsx';
import { Loading } from '../shared/Placeholder.tsx';

async function askToForget(id: string, run: number): Promise<void> {
  const consequence = forgettingSentence(await api.forgettable(id, run));
  askFirst({
    title: 'Delete older versions for good?',
    consequence,
    verb: 'Delete',
    action: () => api.forget(id, run),
  });
}

const factsOf = ({ id, at, bytes, undone, finished }: RunSummary): string =>
  [`Run ${id}`, moment(at), bytes > 0 && `${formatBytes(bytes)} stored`, undone && 'undone', !finished && 'unfinished']
    .filter(Boolean)
    .join(' · ');

/** A copy's runs, the latest first. */
export function HistoryDialog({ id }: { id: string }) {
  const { data: runs, error } = useQuery({ queryKey: [id, 'history'], queryFn: () => api.history(id), gcTime: 0 });
  if (!runs) return error ? <ErrorNotice error={error} /> : <Loading />;
  const stored = formatBytes(runs.reduce((sum, { bytes }) => sum + bytes, 0));
  return (
    <>
      <Text size="sm" mb="md">
        {counted(runs.length, 'run')}, with {stored} of versions. Restoring loses nothing, and can be undone.
      </Text>
      <Timeline active={0} bulletSize={14} lineWidth={2}>
        {runs.toReversed().map((run) => (
          <Timeline.Item key={run.id}>
            <Group gap="xs" wrap="nowrap" align="flex-start" role="group" aria-label={`Run ${run.id}`}>
              <div className="fill">
                <Text size="sm" fw={600}>
                  {runSentence(run)}
                </Text>
                <Text size="xs" c="dimmed">
                  {factsOf(run)}
                </Text>
              </div>
              {run !== runs[0] && (
                <ActionButton size="xs" variant="default" action={() => askToForget(id, run.id)}>
                  Forget earlier
                </ActionButton>
              )}
              {run !== runs.at(-1) && (
                <ActionButton
                  size="xs"
                  variant="light"
                  action={() => api.restore(id, { run: run.id }).then(closeDialog)}
                >
                  Restore
                </ActionButton>
              )}
            </Group>
          </Timeline.Item>
        ))}
      </Timeline>
      <DialogButtons leave="Done" />
    </>
  );
}
