import { Checkbox, Group, Input, Loader, Radio, SimpleGrid, Text } from '@mantine/core';
import { useEffect, useRef } from 'react';
import { SETTING_FIELDS } from '../../app/options.ts';
import { counted } from '../../app/wording.ts';
import { Choice } from '../shared/Choice.tsx';
import { shortUrl } from '../shared/format.ts';
import { FILE_KINDS } from './choices.ts';
import type { Plan } from './usePlan.ts';

function reachOf(url: string, isList: boolean): Record<string, string> {
  const { host, hostname } = new URL(url);
  const others = isList ? ', and the same for the others' : '';
  return {
    page: isList ? 'Only the addresses you gave' : 'Only the address you gave',
    section: `Everything under ${shortUrl(new URL('.', url).href)}${others}`,
    site: `Every page on ${host}${others}`,
    domain: /^[\d.]+$|^\[/.test(hostname) ? 'This address has none' : 'Also addresses such as blog. and docs.',
  };
}

function Sections({ plan: { outline, sections, draft } }: { plan: Plan }) {
  if (outline.isFetching) {
    return (
      <Group gap="xs">
        <Loader size={14} />
        <Text size="sm" c="dimmed">
          Looking for the site’s sections…
        </Text>
      </Group>
    );
  }
  if (sections.length === 0) return null;
  const onOneHost = new Set(sections.map(({ prefix }) => prefix.split('/')[0])).size === 1;
  return (
    <Input.Wrapper
      label="Sections"
      description="From the site’s own sitemap. Untick one to leave out everything under it."
      labelElement="div"
    >
      <div className="sections">
        {sections.map(({ prefix, pages, ticked, toggled }) => (
          <Group key={prefix} justify="space-between" wrap="nowrap">
            <Checkbox
              className="wraps"
              label={onOneHost ? prefix.slice(prefix.indexOf('/')) : prefix}
              checked={ticked}
              onChange={() => draft.set('filters', toggled)}
            />
            <span className="note figures">{counted(pages, 'page')}</span>
          </Group>
        ))}
      </div>
    </Input.Wrapper>
  );
}

export function ScopeStep({ plan }: { plan: Plan }) {
  const { draft, url, addresses } = plan;
  const choices = useRef<HTMLDivElement>(null);
  useEffect(() => choices.current?.querySelector<HTMLElement>(':checked')?.focus(), []);
  const reach = url ? reachOf(url, addresses.length > 1) : {};
  const filters = draft.lines('filters');
  return (
    <>
      <Radio.Group value={draft.values.scope} onChange={(scope) => draft.set('scope', scope)} aria-label="How much">
        <SimpleGrid cols={2} spacing="xs" ref={choices}>
          {SETTING_FIELDS.scope.choices?.map(({ value, label }) => (
            <Choice key={value} value={value} label={label} about={reach[value] ?? ''} />
          ))}
        </SimpleGrid>
      </Radio.Group>
      <Sections plan={plan} />
      <Input.Wrapper label="Large files to leave out" labelElement="div">
        <Group gap="lg" mt={4}>
          {FILE_KINDS.map((kind) => {
            const others = filters.filter((filter) => !kind.filters.includes(filter));
            const leftOut = kind.filters.every((filter) => filters.includes(filter));
            return (
              <Checkbox
                key={kind.label}
                label={kind.label}
                checked={leftOut}
                onChange={() => draft.set('filters', leftOut ? others : [...others, ...kind.filters])}
              />
            );
          })}
        </Group>
      </Input.Wrapper>
    </>
  );
}
