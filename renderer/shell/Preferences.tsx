import { Input, Switch, Text } from '@mantine/core';
import { useState } from 'react';
import type { Preferences as Values } from '../../app/api.ts';
import { api } from '../connection/index.ts';
import { DialogForm } from '../shared/dialogs.tsx';
import { PathField } from '../shared/PathField.tsx';
import { Loading } from '../shared/Placeholder.tsx';
import { Segments } from '../shared/Segments.tsx';
import { environmentQuery, queries, useEnvironment } from '../state/queries.ts';

const THEMES = { system: 'Like the system', light: 'Light', dark: 'Dark' };

export function Preferences() {
  const environment = useEnvironment();
  const [change, setChange] = useState<Partial<Values>>({});
  async function save() {
    await api.setPreferences(change);
    await queries.invalidateQueries(environmentQuery);
  }
  if (!environment) return <Loading />;
  const values = { ...environment.preferences, ...change };
  return (
    <DialogForm verb="Save" submit={save}>
      <Input.Wrapper label="Appearance" labelElement="div">
        <Segments
          label="Appearance"
          options={THEMES}
          value={values.theme}
          onChange={(theme) => setChange({ ...change, theme })}
        />
      </Input.Wrapper>
      <PathField
        kind="folder"
        label="Library folder"
        description="New copies go here. Those you have stay where they are."
        value={values.libraryFolder}
        onChange={(libraryFolder) => setChange({ ...change, libraryFolder })}
      />
      {environment.host === 'desktop' && (
        <Switch
          label="Notify me when a copy ends"
          checked={values.notify}
          onChange={(event) => setChange({ ...change, notify: event.currentTarget.checked })}
        />
      )}

      <Text size="xs" c="dimmed">
        Sitefold {environment.version}
      </Text>
    </DialogForm>
  );
}
