import { Checkbox, Group, Input, Radio, SimpleGrid } from '@mantine/core';
import { useEffect, useRef } from 'react';
import { startCandidates } from '../../app/addresses.ts';
import { SETTING_FIELDS } from '../../app/options.ts';
import { typedFolderAbove } from '../../app/rules/scope.ts';
import type { Address } from '../../app/rules/url-key.ts';
import { Choice } from '../shared/Choice.tsx';
import { shortUrl } from '../shared/format.ts';
import { FILE_KINDS } from './choices.ts';
import { Sections } from './Sections.tsx';
import type { Plan } from './usePlan.ts';

function reachOf(url: Address, [first = '', ...more]: string[]): Record<string, string> {
  const isList = more.length > 0;
  const [typed = url] = startCandidates(first);
  const folder = typedFolderAbove({ scope: 'section' }, typed, url) ?? new URL('.', url).href;
  const { host, hostname } = new URL(url);
  const others = isList ? ', and the same for the others' : '';
  return {
    page: isList ? 'Only the addresses you gave' : 'Only the address you gave',
    section: `Everything under ${shortUrl(folder)}${others}`,
    site: `Every page on ${host}${others}`,
    domain: /^[\d.]+$|^\[/.test(hostname) ? 'This address has none' : 'Also addresses such as blog. and docs.',
  };
}

export function ScopeStep({ plan }: { plan: Plan }) {
  const { draft, url, addresses } = plan;
  const choices = useRef<HTMLDivElement>(null);
  useEffect(() => choices.current?.querySelector<HTMLElement>(':checked')?.focus(), []);
  const reach = url ? reachOf(url as Address, addresses) : {};
  const filters = draft.lines('filters');
  function chooseScope(scope: string) {
    draft.set('scope', scope);
    // Another amount has other sections.
    draft.set('sections', []);
  }
  return (
    <>
      <Radio.Group value={draft.values.scope} onChange={chooseScope} aria-label="How much">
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
