import { IconArrowsDiff, IconCircleCheck, IconFiles, IconFilter, IconHourglassEmpty } from '@tabler/icons-react';
import type { Action, ChangeKind } from '../../app/progress.ts';
import { ACTING_WARNING, mayAct, REASONS, type Reason } from '../../app/reasons.ts';
import { formatBytes } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { askFirst, openDialog } from '../shared/dialogs.tsx';
import { shortUrl } from '../shared/format.ts';
import { showReader } from '../state/routes.ts';
import { pageName, placeOf, TwoLines, where, why } from './cells.tsx';
import { kindOf } from './kinds.ts';
import { PageDiff } from './PageDiff.tsx';
import { type RowAction, remedyAction, type TabView } from './tab.ts';

type RowKind = Extract<Action, { ids: number[] }>['kind'];

const decide = (label: string, id: string, kind: RowKind, row: { id: number }): RowAction => [
  label,
  () => api.act(id, { kind, ids: [row.id] }),
];

const follow = (id: string, row: { id: number; url: string }): RowAction => [
  'Include',
  async () =>
    askFirst({
      title: 'Follow a link that may change the site?',
      consequence: `${shortUrl(row.url)}. ${ACTING_WARNING}`,
      verb: 'Follow the link',
      action: () => api.act(id, { kind: 'follow', ids: [row.id] }),
    }),
];

function titled({ title, url }: { title: string | null; url: string }, home: string) {
  const place = placeOf(url, home);
  return (
    <TwoLines note={place} whole={[title, url]}>
      {title || place.split('?')[0]?.split('/').findLast(Boolean) || place}
    </TwoLines>
  );
}

export const saved: TabView<'saved'> = {
  columns: [
    {
      title: 'Page or file',
      by: 'url',
      cell(row, home) {
        const kind = kindOf(row.type);
        return (
          <div className="with-icon" data-tone={kind.name === 'Page' ? 'good' : 'plain'}>
            <kind.icon size={16} aria-hidden />
            {titled(row, home)}
          </div>
        );
      },
    },
    {
      title: 'Linked from',
      by: 'referrer',
      width: '24%',
      cell: ({ referrer }, home) =>
        referrer && (
          <div className="clip note" title={referrer}>
            {pageName(referrer, home)}
          </div>
        ),
    },
    {
      title: 'Kind',
      by: 'type',
      width: 150,
      cell: ({ type, gone }) => (
        <TwoLines note={gone && 'No longer on the site'} whole={[type]}>
          {kindOf(type).name}
        </TwoLines>
      ),
    },
    { title: 'Size', by: 'bytes', width: 110, numeric: true, cell: (row) => formatBytes(row.bytes) },
  ],
  actionsWidth: 84,
  actions: (row, id) => [['Read', () => showReader(id, row.path)]],
  empty: { icon: IconFiles, title: 'Nothing saved yet', text: 'Pages and files are listed here as they arrive.' },
};

export const waiting: TabView<'waiting'> = {
  columns: [
    { title: 'Address', by: 'url', cell: where },
    { title: 'Links from the start', by: 'depth', width: 180, numeric: true, cell: (row) => row.depth },
  ],
  actionsWidth: 84,
  actions: (row, id) => [decide('Skip', id, 'skip', row)],
  empty: {
    icon: IconHourglassEmpty,
    title: 'Nothing is waiting',
    text: 'Addresses that have been found, but not yet copied, queue here.',
  },
};

export const skipped: TabView<'skipped'> = {
  columns: [
    { title: 'Address', by: 'url', cell: where },
    {
      title: 'Why',
      by: 'reason',
      width: '40%',
      cell: (row) => why(row.reason, row.rule ?? row.detail),
    },
  ],
  actionsWidth: 96,
  actions: (row, id) => [mayAct(row.reason) ? follow(id, row) : decide('Include', id, 'include', row)],
  empty: {
    icon: IconFilter,
    title: 'Nothing was skipped',
    text: 'Links that lead outside the part you chose, or that a rule leaves out, are listed here with the reason.',
  },
};

export const problems: TabView<'problems'> = {
  columns: [
    { title: 'Address', by: 'url', cell: where },
    {
      title: 'What happened',
      by: 'reason',
      width: '32%',
      cell: (row) => why(row.reason, row.detail ?? (row.status ? `HTTP ${row.status}` : null)),
    },
    {
      title: 'Kind',
      by: 'brokenOnSite',
      width: 170,
      cell: (row) => (
        <span className="tag" data-tone={row.brokenOnSite ? 'plain' : 'warn'}>
          {row.brokenOnSite ? 'Broken on the site' : 'We could not get it'}
        </span>
      ),
    },
  ],
  actionsWidth: 196,
  actions: (row, id) => [remedyAction(id, row), decide('Retry', id, 'retry', row)],
  empty: {
    icon: IconCircleCheck,
    title: 'No problems',
    text: 'Links that are broken on the site, and files we could not get, would be listed here.',
  },
};

const CHANGES: Record<ChangeKind, string> = {
  new: 'New',
  changed: 'Changed',
  moved: 'Moved',
  gone: 'No longer on the site',
  kept: 'Kept as before',
};

const says = (reason: Reason | null) => (reason ? REASONS[reason].says : undefined);

export const changes: TabView<'changes'> = {
  columns: [
    { title: 'Page or file', by: 'url', cell: titled },
    {
      title: 'Change',
      by: 'kind',
      width: '30%',
      cell: (row, home) => {
        const note = row.movedFrom ? `From ${placeOf(row.movedFrom, home)}` : says(row.reason);
        return (
          <TwoLines note={note} whole={[note]}>
            {row.held ? 'Held back' : CHANGES[row.kind]}
          </TwoLines>
        );
      },
    },
  ],
  actionsWidth: 190,
  actions: (row, id) => [
    (row.hasDiff || row.held || row.kind === 'changed') && [
      row.held ? 'Compare' : 'What changed',
      () => openDialog(row.title ?? shortUrl(row.url), <PageDiff id={id} row={row} />, 900),
    ],
    row.path !== null && ['Read', () => showReader(id, row.path ?? undefined)],
  ],
  empty: {
    icon: IconArrowsDiff,
    title: 'No changes',
    text: 'After an update, pages that are new, changed or no longer on the site are listed here.',
  },
};
