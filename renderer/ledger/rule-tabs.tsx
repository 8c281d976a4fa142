import { Stack, Text } from '@mantine/core';
import { IconFileAlert, IconLayersIntersect, IconSitemap } from '@tabler/icons-react';
import type { LedgerRows } from '../../app/ledger.ts';
import { REASONS } from '../../app/reasons.ts';
import { counted, formatCount } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { DialogButtons, openDialog } from '../shared/dialogs.tsx';
import { shortUrl } from '../shared/format.ts';
import { showCopy, showReader } from '../state/routes.ts';
import { editRules } from '../state/settings.ts';
import { firstBytes, linkedFrom, MarkedQuery, placeOf, TwoLines, where, why } from './cells.tsx';
import { remedyAction, type TabView } from './tab.ts';

function showFolded({ urls, count, ignoredKeys, path, key, referrer }: LedgerRows['duplicates']): void {
  openDialog(
    `${counted(count, 'address', 'addresses')}, one file`,
    <Stack gap={6} className="wraps">
      <Text size="sm" c="dimmed" mb={6}>
        These all lead to {path ?? shortUrl(key)}. Marked keys are ignored. {referrer && `Linked from ${referrer}`}
      </Text>
      {urls.map((url) => (
        <Text key={url} size="sm">
          <MarkedQuery text={url} ignoredKeys={ignoredKeys} />
        </Text>
      ))}
      {count > urls.length && <Text size="sm">and {formatCount(count - urls.length)} more</Text>}
      <DialogButtons leave="Done" />
    </Stack>,
    640,
  );
}

function whyFolded({ rule, ignoredKeys }: LedgerRows['duplicates']) {
  if (rule) {
    return (
      <>
        Your rule <code className="rule">{rule}</code>
      </>
    );
  }
  return ignoredKeys.length > 0 ? 'Tracking keys' : 'Same address, spelt differently';
}

/** The file, over the queries that were folded into it, or else over another spelling of its address. */
function folded({ urls, ignoredKeys, key, path }: LedgerRows['duplicates'], home: string) {
  const queries = ignoredKeys.length > 0 ? urls.flatMap((url) => /\?.*/.exec(url) ?? []) : urls.slice(-1);
  const note = [...new Set(queries)].slice(0, 4).map((text) => (
    <span key={text} className="variant">
      <MarkedQuery text={text} ignoredKeys={ignoredKeys} />
    </span>
  ));
  return (
    <TwoLines note={note} whole={[path, ...urls]}>
      {placeOf(key, home.replace(/^www\./, ''))}
    </TwoLines>
  );
}

export const duplicates: TabView<'duplicates'> = {
  columns: [
    { title: 'Saved once', by: 'path', cell: folded },
    {
      title: 'Addresses',
      by: 'count',
      width: 116,
      numeric: true,
      cell: (row) => (
        <button
          type="button"
          className="tally"
          aria-label={`Show ${formatCount(row.count)} addresses`}
          onClick={() => showFolded(row)}
        >
          {formatCount(row.count)}
        </button>
      ),
    },
    {
      title: 'Why',
      by: 'rule',
      width: '24%',
      cell: (row, home) => (
        <TwoLines note={linkedFrom(row.referrer, home)} whole={[row.rule, row.referrer]}>
          {whyFolded(row)}
        </TwoLines>
      ),
    },
  ],
  actionsWidth: 236,
  actions: (row, id) => [
    row.rule !== null && ['Edit the rule', () => showCopy(id, 'rules')],
    row.ignoredKeys.length > 0 && ['Keep these apart', () => editRules(id, { kind: 'keep-apart', address: row.key })],
  ],
  empty: {
    icon: IconLayersIntersect,
    title: 'No duplicates',
    text: 'When several addresses lead to the same page, it is saved once and they are listed here.',
  },
};

export const mismatches: TabView<'mismatches'> = {
  columns: [
    { title: 'Address', by: 'url', cell: where },
    {
      title: 'Really is',
      by: 'detected',
      width: '19%',
      cell: ({ detected, declared }) => (
        <TwoLines note={declared ? `Sent as ${declared}` : 'Sent without a type'} whole={[detected, declared]}>
          {detected}
        </TwoLines>
      ),
    },
    { title: 'First bytes', by: 'head', width: '13%', cell: (row) => firstBytes(row.head) },
    {
      title: 'Result',
      by: 'verdict',
      width: '28%',
      cell: ({ verdict, reason, path }) => {
        const note = verdict === 'rejected' ? reason && REASONS[reason].says : `Saved as ${path?.split('/').at(-1)}`;
        return (
          <TwoLines note={note} whole={[note]}>
            {verdict === 'rejected' ? 'Rejected' : 'Renamed'}
          </TwoLines>
        );
      },
    },
  ],
  actionsWidth: 124,
  actions(row, id) {
    if (row.verdict === 'renamed') return [['Read', () => showReader(id, row.path ?? undefined)]];
    return [
      ['Keep anyway', () => api.act(id, { kind: 'keep-anyway', ids: [row.id] })],
      row.reason === 'type-not-allowed' && [
        'Allow this type',
        () => editRules(id, { kind: 'add', list: 'allowTypes', entry: row.detected }),
      ],
    ];
  },
  empty: {
    icon: IconFileAlert,
    title: 'Every file is what it claims to be',
    text: 'Sitefold looks inside each download. An error page posing as a PDF, say, would be listed here.',
  },
};

export const sitemap: TabView<'sitemap'> = {
  columns: [
    {
      title: 'Dropped entry',
      by: 'url',
      cell: (row) => (
        <TwoLines note={`Listed in ${shortUrl(row.sitemap)}`} whole={[row.url, row.sitemap]}>
          {shortUrl(row.url)}
        </TwoLines>
      ),
    },
    { title: 'Why', by: 'reason', width: '36%', cell: (row) => why(row.reason, row.host) },
  ],
  actionsWidth: 140,
  actions: (row, id) => [remedyAction(id, row)],
  empty: {
    icon: IconSitemap,
    title: 'No sitemap entry was dropped',
    text: 'A sitemap speaks only for its own site. Entries that point at other hosts would be listed here.',
  },
};
