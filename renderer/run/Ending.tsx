import { Button, Group, Text, Title } from '@mantine/core';
import { IconBook, IconPackageExport, IconPlayerPlay, IconRefresh, IconTool } from '@tabler/icons-react';
import type { Copy } from '../../app/api.ts';
import { counted, failureText, formatBytes, haltSentence, outcomeHeadline } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { openExport, openVerify } from '../copy/CopyMenu.tsx';
import { canRead, canResume, healthOf } from '../copy/health.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { day } from '../shared/format.ts';
import { showReader } from '../state/routes.ts';
import { copyTheRest } from '../state/settings.ts';
import { Remedies } from './Remedies.tsx';

function explanation({ outcome, counts, trouble }: Copy): string {
  if (trouble || !outcome) return trouble ?? `${haltSentence('user')} Resume to get the rest.`;
  if (outcome.ending === 'nothing') {
    return outcome.failure ? `${outcome.failure.url}: ${failureText(outcome.failure).next}` : 'Look under Skipped.';
  }
  if (outcome.halt) return haltSentence(outcome.halt);
  const others = counts.saved - counts.pages;
  const files = counted(counts.pages, 'page') + (others > 0 ? ` and ${counted(others, 'other file')}` : '');
  return `${files} · ${formatBytes(counts.bytes)} · ${day(outcome.endedAt)}`;
}

function Actions({ copy }: { copy: Copy }) {
  const { id, outcome } = copy;
  const unfinished = canResume(copy) || !outcome;
  const read = canRead(copy) && (
    <Button
      variant={unfinished ? 'default' : 'filled'}
      leftSection={<IconBook size={16} />}
      onClick={() => showReader(id)}
    >
      Read
    </Button>
  );
  if (unfinished) {
    return (
      <>
        {read}
        <ActionButton leftSection={<IconPlayerPlay size={16} />} action={() => api.resume(id)}>
          Resume
        </ActionButton>
      </>
    );
  }
  if (outcome.ending === 'nothing') return <Remedies copy={copy} />;
  return (
    <>
      {outcome.limit ? (
        <ActionButton variant="default" leftSection={<IconPlayerPlay size={16} />} action={() => copyTheRest(copy)}>
          Copy the rest
        </ActionButton>
      ) : (
        <ActionButton variant="default" leftSection={<IconRefresh size={16} />} action={() => api.update(id)}>
          Update
        </ActionButton>
      )}
      <ActionButton variant="default" leftSection={<IconPackageExport size={16} />} action={() => openExport(copy)}>
        Export
      </ActionButton>
      {read}
    </>
  );
}

/** How the last run ended, and what can be done next. */
export function Ending({ copy }: { copy: Copy }) {
  const { outcome } = copy;
  const { tone, icon: Shape } = healthOf(copy);
  return (
    <>
      <Group p="lg">
        <span className="medallion" data-tone={tone}>
          <Shape size={24} aria-hidden />
        </span>
        <div className="headline wraps" role="status">
          <Title order={2}>{outcome ? outcomeHeadline(outcome) : 'This copy was interrupted'}</Title>
          <Text size="sm" c="dimmed" mt={2}>
            {explanation(copy)}
          </Text>
        </div>
        <Group gap="xs">
          <Actions copy={copy} />
        </Group>
      </Group>
      {outcome?.ending === 'gaps' && (
        <Group className="panel-foot" gap="xs" wrap="nowrap">
          <Text size="sm" className="fill">
            Some files could not be copied, or do not work offline. Fix tries them again, and leaves the rest as it is.
          </Text>
          <ActionButton size="xs" variant="default" action={() => openVerify(copy)}>
            See the causes
          </ActionButton>
          <ActionButton
            size="xs"
            variant="light"
            leftSection={<IconTool size={14} />}
            action={() => api.repair(copy.id)}
          >
            Fix
          </ActionButton>
        </Group>
      )}
    </>
  );
}
