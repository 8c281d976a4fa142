import { Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { SETTING_FIELDS, SETTING_GROUPS, SETTING_NAMES, type SettingGroup } from '../../app/options.ts';
import type { Draft } from './draft.ts';
import { SettingInput } from './SettingInput.tsx';

const RULE_GROUPS: SettingGroup[] = ['duplicates', 'types', 'sitemaps'];

/** Whether a setting is edited on the Rules screen. All others are under Settings. */
export const isRule = (name: keyof typeof SETTING_FIELDS): boolean =>
  ['sections', 'filters', 'allowedHosts'].includes(name) || RULE_GROUPS.includes(SETTING_FIELDS[name].group);

export const FormGroup = ({ title, children }: { title: string; children: ReactNode }) => (
  <section className="form-group" aria-label={title}>
    <Title order={2} size="h3">
      {title}
    </Title>
    <div className="form-fields">{children}</div>
  </section>
);

export function SettingGroups({ draft }: { draft: Draft }) {
  return Object.entries(SETTING_GROUPS).map(([group, title]) => {
    const names = SETTING_NAMES.filter((name) => SETTING_FIELDS[name].group === group && !isRule(name));
    if (names.length === 0) return null;
    return (
      <FormGroup key={group} title={title}>
        {names.map((name) => (
          <SettingInput key={name} name={name} draft={draft} />
        ))}
      </FormGroup>
    );
  });
}
