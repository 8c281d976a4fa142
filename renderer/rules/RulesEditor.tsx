import { Divider, Stack } from '@mantine/core';
import { SETTING_FIELDS, SETTING_NAMES, type SettingGroup } from '../../app/options.ts';
import type { Draft } from '../settings/draft.ts';
import { isRule } from '../settings/SettingGroups.tsx';
import { SettingInput } from '../settings/SettingInput.tsx';
import { Section } from '../shared/Section.tsx';
import { AddressTester } from './AddressTester.tsx';
import { SeenKeys } from './SeenKeys.tsx';
import { StripRules } from './StripRules.tsx';

const inputsOf = (group: SettingGroup, draft: Draft) =>
  SETTING_NAMES.filter((name) => SETTING_FIELDS[name].group === group && isRule(name) && name !== 'stripQuery').map(
    (name) => <SettingInput key={name} name={name} draft={draft} />,
  );

interface Props {
  draft: Draft;
  /** Absent in the wizard, where no address has been met yet. */
  id?: string;
  running?: boolean;
}

export function RulesEditor({ draft, id, running = false }: Props) {
  return (
    <div className="rules">
      <Stack miw={0}>
        <StripRules draft={draft}>
          {id && <SeenKeys id={id} running={running} draft={draft} />}
          <Divider color="var(--line)" />
          {inputsOf('duplicates', draft)}
        </StripRules>
        <AddressTester id={id} draft={draft} />
      </Stack>
      <Stack miw={0}>
        <Section title="Include and leave out">{inputsOf('scope', draft)}</Section>
        <Section title="File types">{inputsOf('types', draft)}</Section>
        <Section title="Sitemaps">{inputsOf('sitemaps', draft)}</Section>
      </Stack>
    </div>
  );
}
