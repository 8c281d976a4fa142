import { Button, Group, Progress, Stack, Text, Title } from '@mantine/core';
import { IconBook, IconClockPause, IconPlayerPause, IconPlayerPlay, IconPlayerStop } from '@tabler/icons-react';
import { useEffect, useState } from 'react';
import type { Copy } from '../../app/api.ts';
import type { Progress as RunProgress } from '../../app/progress.ts';
import { haltSentence, progressFraction, progressSentence, waitSentence } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { canRead } from '../copy/health.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { shortUrl } from '../shared/format.ts';
import { showReader } from '../state/routes.ts';
import { LiveLimits } from './LiveLimits.tsx';
import { SpeedChart } from './SpeedChart.tsx';

/** What is being fetched, or why nothing is. */
function Activity({ progress }: { progress: RunProgress | null }) {
  const [, setTick] = useState(0);
  useEffect(() => {
    const countdown = setInterval(() => setTick(Date.now()), 1000);
    return () => clearInterval(countdown);
  }, []);
  const paused = progress?.phase === 'paused';
  const hold = paused ? `Paused. ${haltSentence(progress.pausedBy ?? 'user')}` : progress && waitSentence(progress);
  if (hold) {
    return (
      <Group gap={6} wrap="nowrap" c="var(--warn)" role={paused ? 'status' : undefined}>
        <IconClockPause size={16} aria-hidden />
        <Text size="sm">{hold}</Text>
      </Group>
    );
  }
  return (
    <Text size="sm" c="dimmed" truncate>
      {progress?.latestUrl ? shortUrl(progress.latestUrl) : 'Getting ready'}
    </Text>
  );
}

export function Running({ copy }: { copy: Copy }) {
  const { id, progress } = copy;
  const paused = progress?.phase === 'paused';
  return (
    <div className="running">
      <Stack gap={10} p="lg" miw={0}>
        <Title order={2} className="figures">
          {progress ? progressSentence(progress) : 'Starting'}
        </Title>
        <Progress
          value={progress ? Math.round(100 * progressFraction(progress)) : 0}
          color={paused ? 'gray.5' : 'brand.5'}
          aria-label="Progress"
        />
        <Activity progress={progress} />
        <Group gap="xs" mt={4}>
          <ActionButton
            variant={paused ? 'filled' : 'default'}
            leftSection={paused ? <IconPlayerPlay size={16} /> : <IconPlayerPause size={16} />}
            action={() => (paused ? api.resume(id) : api.pause(id))}
          >
            {paused ? 'Resume' : 'Pause'}
          </ActionButton>
          <Button
            variant="default"
            leftSection={<IconBook size={16} />}
            disabled={!canRead(copy)}
            onClick={() => showReader(id)}
          >
            Read now
          </Button>
          <ActionButton variant="default" leftSection={<IconPlayerStop size={16} />} action={() => api.stop(id)}>
            Stop and keep
          </ActionButton>
          <LiveLimits id={id} />
        </Group>
      </Stack>
      <SpeedChart id={id} bytes={copy.counts.bytes} />
    </div>
  );
}
