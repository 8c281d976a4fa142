import { Tabs } from '@mantine/core';
import { navigate } from 'wouter/use-hash-location';
import type { Copy } from '../../app/api.ts';
import type { LedgerTab } from '../../app/ledger.ts';
import { formatCount } from '../../app/wording.ts';
import { shortUrl } from '../shared/format.ts';
import { copyRoute } from '../state/routes.ts';
import { TabPanel } from './TabPanel.tsx';
import './ledger.css';

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

function tabsOf({ counts, outcome, progress, canUndo }: Copy): { name: LedgerTab; label: string; count?: number }[] {
  const update = progress?.updating ? undefined : outcome?.update;
  const changes = update && update.new + update.changed + update.moved + update.gone + update.kept;
  return [
    { name: 'saved', label: 'Saved', count: counts.saved },
    { name: 'waiting', label: 'Waiting', count: counts.waiting },
    { name: 'duplicates', label: 'Duplicates', count: counts.duplicates },
    { name: 'mismatches', label: 'Type mismatches', count: counts.rejected + counts.renamed },
    { name: 'sitemap', label: 'Sitemap', count: counts.sitemapDrops },
    { name: 'skipped', label: 'Skipped', count: counts.skipped },
    { name: 'problems', label: 'Problems', count: counts.failed + counts.broken },
    ...(update || canUndo || progress?.updating
      ? [{ name: 'changes' as const, label: 'Changes', count: changes }]
      : []),
  ];
}

export function Ledger({ copy, tab }: { copy: Copy; tab?: string }) {
  const tabs = tabsOf(copy);
  const current = tabs.find(({ name }) => name === tab)?.name ?? 'saved';
  return (
    <Tabs
      className="panel ledger"
      value={current}
      onChange={(name) => navigate(`${copyRoute(copy.id)}/${name}`, { replace: true })}
    >
      <Tabs.List aria-label="What happened to each address">
        {tabs.map(({ name, label, count }) => (
          <Tabs.Tab key={name} value={name} aria-describedby={`${name}-count`}>
            {label}
            {count !== undefined && (
              <span id={`${name}-count`} className="tally" data-count={count} aria-hidden title={formatCount(count)}>
                {count < 10_000 ? formatCount(count) : compact.format(count)}
              </span>
            )}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {tabs.map(({ name }) => (
        <Tabs.Panel key={name} value={name} className="ledger-panel">
          {name === current && (
            <TabPanel
              id={copy.id}
              home={shortUrl(copy.url).split('/')[0] ?? ''}
              folder={copy.folder}
              tab={name}
              live={copy.status === 'running'}
              retryable={copy.counts.failed > 0}
            />
          )}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
