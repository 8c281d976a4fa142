import { Button, Group, Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { IconChevronDown, IconChevronRight, IconFilter } from '@tabler/icons-react';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { SETTING_FIELDS, SETTING_NAMES } from '../../app/options.ts';
import { counted, formatBytes } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { SecretInputs } from '../settings/SecretInputs.tsx';
import { FormGroup, SettingGroups } from '../settings/SettingGroups.tsx';
import { shortUrl } from '../shared/format.ts';
import { Notice } from '../shared/Notice.tsx';
import { PathField } from '../shared/PathField.tsx';
import { SiteCheck } from './SiteCheck.tsx';
import type { Plan } from './usePlan.ts';

function estimate({ draft: { values }, addresses, outline, ticks }: Plan): string {
  if (values.scope === 'page') return counted(addresses.length, 'page');
  if (outline.isFetching) return 'Counting…';
  if (!outline.data?.pages || addresses.length > 1) return 'Known once it runs';
  const pages = ticks.pagesOf(outline.data.pages);
  return `About ${counted(Math.min(Math.max(pages, 1), values.maxPages ?? pages + 1), 'page')}`;
}

const Fact = ({ name, children }: { name: string; children: string }) => (
  <div>
    <Text size="xs" c="dimmed">
      {name}
    </Text>
    <Text size="sm" fw={600} truncate title={children}>
      {children}
    </Text>
  </div>
);

export function ReadyStep({ plan, onRules }: { plan: Plan; onRules(): void }) {
  const { answers, answer, draft, name, addresses, check } = plan;
  const changed = SETTING_NAMES.filter((setting) => setting !== 'scope' && setting in draft.change);
  const [advanced, setAdvanced] = useState(false);
  const [typedName] = useDebouncedValue(name, 200);
  const [typedFolder] = useDebouncedValue(answers.folder?.trim() || undefined, 200);
  const { data: place, error } = useQuery({
    queryKey: ['folder', typedName, typedFolder],
    queryFn: () => api.planFolder(typedName, typedFolder),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <>
      {(check.error || check.data?.failure) && <SiteCheck plan={plan} />}
      <div className="summary">
        <Fact name="From">
          {addresses.length > 1 ? counted(addresses.length, 'address', 'addresses') : shortUrl(plan.url ?? '')}
        </Fact>
        <Fact name="Size">{estimate(plan)}</Fact>
        <Fact name="Free on this disk">{place?.freeBytes == null ? 'Unknown' : formatBytes(place.freeBytes)}</Fact>
      </div>
      <TextInput
        label="Name"
        autoFocus
        value={name}
        error={!name.trim() && 'A copy needs a name'}
        onChange={(event) => answer({ name: event.currentTarget.value })}
      />
      <PathField
        kind="folder"
        label="Folder"
        placeholder={place?.folder}
        value={answers.folder ?? place?.folder ?? ''}
        error={place?.problem ?? error?.message}
        onChange={(folder) => answer({ folder })}
      />
      <Group gap="xs">
        <Button
          variant="default"
          size="xs"
          aria-expanded={advanced}
          leftSection={advanced ? <IconChevronDown size={14} /> : <IconChevronRight size={14} />}
          onClick={() => setAdvanced(!advanced)}
        >
          Advanced
        </Button>
        <Button variant="default" size="xs" leftSection={<IconFilter size={14} />} onClick={onRules}>
          Rules
        </Button>
        {changed.length > 0 && (
          <span className="note fill">
            Changed: {changed.map((setting) => SETTING_FIELDS[setting].label).join(', ')}
          </span>
        )}
      </Group>
      {advanced && (
        <div className="advanced">
          <SettingGroups draft={draft} />
          <FormGroup title="Signing in">
            <SecretInputs secrets={plan.secrets} onChange={plan.setSecrets} />
          </FormGroup>
        </div>
      )}
      {!advanced && !draft.valid && <Notice tone="bad" title={Object.values(draft.errors)[0]} />}
    </>
  );
}
