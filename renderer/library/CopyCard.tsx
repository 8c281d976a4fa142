import { Anchor, Button, Group, Progress, Stack, Text, Title } from '@mantine/core';
import { IconBook, IconPlayerPause, IconPlayerPlay, IconRefresh } from '@tabler/icons-react';
import { memo } from 'react';
import { Link } from 'wouter';
import type { Copy } from '../../app/api.ts';
import { unseenSentence } from '../../app/schedule.ts';
import { counted, formatBytes, progressFraction, progressSentence } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { CopyMenu } from '../copy/CopyMenu.tsx';
import { canRead, canResume, healthOf, isAtRest } from '../copy/health.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { day, shortUrl } from '../shared/format.ts';
import { SiteIcon } from '../shared/SiteIcon.tsx';
import { copyRoute, showReader } from '../state/routes.ts';
import { copyTheRest } from '../state/settings.ts';

function summaryOf({ trouble, progress, counts, outcome, schedule }: Copy): string {
  if (trouble) return trouble;
  if (progress) return progressSentence(progress);
  const facts = [
    counted(counts.pages, 'page'),
    formatBytes(counts.bytes),
    outcome && day(outcome.endedAt),
    schedule && `updated ${schedule.every}`,
  ];
  return facts.filter(Boolean).join(' · ');
}

/** The one thing that moves this copy along. */
function nextStep(copy: Copy) {
  if (canResume(copy) || copy.progress?.phase === 'paused') {
    return { label: 'Resume', icon: IconPlayerPlay, action: () => api.resume(copy.id) };
  }
  if (copy.status === 'running') return { label: 'Pause', icon: IconPlayerPause, action: () => api.pause(copy.id) };
  if (isAtRest(copy) && copy.outcome?.limit) {
    return { label: 'Copy the rest', icon: IconPlayerPlay, action: () => copyTheRest(copy) };
  }
  if (isAtRest(copy)) return { label: 'Update', icon: IconRefresh, action: () => api.update(copy.id) };
}

export const CopyCard = memo(({ copy }: { copy: Copy }) => {
  const health = healthOf(copy);
  const step = nextStep(copy);
  return (
    <Stack component="article" aria-label={copy.name} className="panel copy-card" p="lg" gap="sm">
      <Group wrap="nowrap" gap="sm">
        <SiteIcon copy={copy} size={44} />
        <div className="fill">
          <Title order={2} size="h3" className="clip">
            <Link href={copyRoute(copy.id)}>{copy.name}</Link>
          </Title>
          <Text size="sm" c="dimmed" truncate>
            {shortUrl(copy.url)}
          </Text>
        </div>
      </Group>
      <Stack gap={8} flex={1} mih={42} mt={2}>
        <Text size="sm" c="dimmed" lineClamp={2} className="wraps figures">
          {summaryOf(copy)}
        </Text>
        {copy.unseen > 0 && !copy.progress && (
          <Anchor
            component={Link}
            href={`${copyRoute(copy.id)}/changes`}
            size="sm"
            fw={600}
            underline="always"
            pos="relative"
            c="var(--good)"
            style={{ alignSelf: 'start' }}
          >
            {unseenSentence(copy.unseen)}
          </Anchor>
        )}
        {copy.progress && <Progress size="sm" value={100 * progressFraction(copy.progress)} aria-label="Progress" />}
      </Stack>
      <Group gap={6}>
        <span className="tag" data-tone={health.tone}>
          <health.icon size={14} aria-hidden />
          {health.label}
        </span>
        <div className="fill" />
        {canRead(copy) && (
          <Button size="xs" variant="light" leftSection={<IconBook size={15} />} onClick={() => showReader(copy.id)}>
            Read
          </Button>
        )}
        {step && (
          <ActionButton size="xs" variant="default" leftSection={<step.icon size={15} />} action={step.action}>
            {step.label}
          </ActionButton>
        )}
        <CopyMenu copy={copy} size={30} />
      </Group>
    </Stack>
  );
});
