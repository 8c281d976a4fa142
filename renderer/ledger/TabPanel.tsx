import { Group, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { IconDownload, IconRefresh, IconSearch } from '@tabler/icons-react';
import { memo, useState } from 'react';
import type { LedgerQuery, LedgerTab } from '../../app/ledger.ts';
import { api } from '../connection/index.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { Segments } from '../shared/Segments.tsx';
import * as fileTabs from './file-tabs.tsx';
import { RowTable } from './RowTable.tsx';
import * as ruleTabs from './rule-tabs.tsx';
import { SitemapSummary } from './SitemapSummary.tsx';
import { saveCsv } from './save-csv.tsx';
import type { TabView } from './tab.ts';

const VIEWS: { [Tab in LedgerTab]: TabView<Tab> } = { ...fileTabs, ...ruleTabs };

const PROBLEM_KINDS = { all: 'All', ours: 'We could not get it', site: 'Broken on the site' };

interface Props {
  id: string;
  home: string;
  folder: string;
  tab: LedgerTab;
  live: boolean;
  retryable: boolean;
}

export const TabPanel = memo(({ id, home, folder, tab, live, retryable }: Props) => {
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed.trim(), 150);
  const [sort, setSort] = useState<LedgerQuery['sort']>();
  const [kind, setKind] = useState('all');
  const filter = { tab, search: search || undefined, sort, brokenOnSite: kind === 'all' ? undefined : kind === 'site' };
  return (
    <>
      {tab === 'sitemap' && <SitemapSummary id={id} live={live} />}
      <Group gap="xs" px="md" py={10} wrap="nowrap">
        <TextInput
          type="search"
          size="xs"
          flex="0 1 280px"
          aria-label="Search this list"
          placeholder="Search this list"
          leftSection={<IconSearch size={14} />}
          value={typed}
          onChange={(event) => setTyped(event.currentTarget.value)}
        />
        {tab === 'problems' && (
          <Segments small label="Kind of problem" options={PROBLEM_KINDS} value={kind} onChange={setKind} />
        )}
        <div className="fill" />
        {tab === 'problems' && retryable && (
          <ActionButton
            size="xs"
            variant="default"
            flex="none"
            leftSection={<IconRefresh size={14} />}
            action={() => api.act(id, { kind: 'retry-all' })}
          >
            Retry all
          </ActionButton>
        )}
        <ActionButton
          size="xs"
          variant="default"
          flex="none"
          leftSection={<IconDownload size={14} />}
          action={() => saveCsv(id, tab, `${folder}-${tab}.csv`)}
        >
          Export CSV
        </ActionButton>
      </Group>
      <RowTable
        id={id}
        home={home}
        view={VIEWS[tab] as TabView<LedgerTab>}
        filter={filter}
        live={live}
        onSort={setSort}
      />
    </>
  );
});
