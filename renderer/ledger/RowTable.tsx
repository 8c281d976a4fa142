import { Group, Pagination, Text, VisuallyHidden } from '@mantine/core';
import { IconAlertCircle, IconArrowDown, IconArrowUp, IconSearch } from '@tabler/icons-react';
import { useVirtualizer } from '@tanstack/react-virtual';
import { memo, useEffect, useRef, useState } from 'react';
import type { LedgerRows, LedgerTab } from '../../app/ledger.ts';
import { counted, formatCount } from '../../app/wording.ts';
import { attempt } from '../shared/attempt.ts';
import { Loading, Placeholder } from '../shared/Placeholder.tsx';
import type { Column, TabView } from './tab.ts';
import { type RowFilter, useRows } from './useRows.ts';

const ROW_HEIGHT = 54;
/** Browsers cannot scroll past 33 million pixels, so a longer list is cut into parts. */
const PART_ROWS = 50_000;

type View = TabView<LedgerTab>;
type AnyRow = LedgerRows[LedgerTab];
type Sort = RowFilter['sort'];

function Heading({ column, sort, onSort }: { column: Column<AnyRow>; sort: Sort; onSort(sort: Sort): void }) {
  const { by, title, width, numeric } = column;
  if (!by)
    return (
      <th scope="col" style={{ width }}>
        {title}
      </th>
    );
  const order = sort?.by === by ? (sort.descending ? 'descending' : 'ascending') : undefined;
  const Arrow = order === 'descending' ? IconArrowDown : IconArrowUp;
  return (
    <th scope="col" style={{ width }} aria-sort={order} data-numeric={numeric}>
      <button
        type="button"
        onClick={() => onSort(order === 'descending' ? undefined : { by, descending: order === 'ascending' })}
      >
        {title}
        {order && <Arrow size={13} aria-hidden />}
      </button>
    </th>
  );
}

interface RowProps {
  id: string;
  home: string;
  view: View;
  row?: AnyRow;
  index: number;
}

const Row = memo(({ id, home, view, row, index }: RowProps) => (
  <tr aria-rowindex={index + 2} style={{ height: ROW_HEIGHT }}>
    {view.columns.map((column) => (
      <td key={column.title} data-numeric={column.numeric}>
        {row ? column.cell(row, home) : <div className="pending" />}
      </td>
    ))}
    <td>
      <div className="row-actions">
        {row &&
          view
            .actions(row, id)
            .filter((action) => action !== false)
            .map(([label, action]) => (
              <button key={label} type="button" onClick={() => attempt(action)}>
                {label}
              </button>
            ))}
      </div>
    </td>
  </tr>
));

function NoRows({ view: { empty }, filter, error }: { view: View; filter: RowFilter; error: Error | null }) {
  if (error) {
    return (
      <Placeholder icon={IconAlertCircle} title="This list could not be read">
        {error.message}
      </Placeholder>
    );
  }
  if (filter.search || filter.brokenOnSite !== undefined) {
    return (
      <Placeholder icon={IconSearch} title="Nothing matches">
        {filter.search ? `No row of this list holds “${filter.search}”.` : 'There is no problem of this kind.'}
      </Placeholder>
    );
  }
  return (
    <Placeholder icon={empty.icon} title={empty.title}>
      {empty.text}
    </Placeholder>
  );
}

interface Props {
  id: string;
  home: string;
  view: View;
  filter: RowFilter;
  live: boolean;
  onSort(sort: Sort): void;
}

export function RowTable({ id, home, view, filter, live, onSort }: Props) {
  const scroller = useRef<HTMLElement>(null);
  const [wantedPart, setPart] = useState(0);
  const [first, setFirst] = useState(0);
  const { data, error } = useRows(id, filter, first, live);
  const total = error ? 0 : (data?.total ?? 0);
  const parts = Math.ceil(total / PART_ROWS);
  const part = Math.max(0, Math.min(wantedPart, parts - 1));
  const base = part * PART_ROWS;
  const count = Math.min(total - base, PART_ROWS);

  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
  const items = virtualizer.getVirtualItems();
  const top = items[0]?.index ?? 0;
  useEffect(() => setFirst(base + top), [base, top]);

  function goToPart(next: number) {
    setPart(next);
    scroller.current?.scrollTo({ top: 0 });
  }
  useEffect(() => goToPart(0), [filter.search, filter.sort, filter.brokenOnSite]);

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls the list once it has the focus */}
      <section ref={scroller} className="rows" tabIndex={0} aria-label="Rows">
        {total > 0 && (
          <table aria-rowcount={total + 1}>
            <thead>
              <tr aria-rowindex={1}>
                {view.columns.map((column) => (
                  <Heading key={column.title} column={column} sort={filter.sort} onSort={onSort} />
                ))}
                <th scope="col" style={{ width: view.actionsWidth }}>
                  <VisuallyHidden>Actions</VisuallyHidden>
                </th>
              </tr>
            </thead>
            <tbody aria-hidden style={{ display: 'block', height: top * ROW_HEIGHT }} />
            <tbody>
              {items.map(({ index }) => {
                const row = data?.rows[base + index - data.offset];
                return (
                  <Row
                    key={row?.id ?? `place ${index}`}
                    id={id}
                    home={home}
                    view={view}
                    row={row}
                    index={base + index}
                  />
                );
              })}
            </tbody>
            <tbody aria-hidden style={{ display: 'block', height: (count - top - items.length) * ROW_HEIGHT }} />
          </table>
        )}
        {total === 0 && (data || error ? <NoRows view={view} filter={filter} error={error} /> : <Loading />)}
      </section>
      {total > 0 && (
        <Group className="panel-foot" justify="space-between" py={6}>
          <Text size="xs" c="dimmed" className="figures">
            {parts > 1 && `${formatCount(base + 1)} to ${formatCount(base + count)} of `}
            {counted(total, 'row')}
          </Text>
          <Pagination
            size="sm"
            hideWithOnePage
            withControls={false}
            total={parts}
            value={part + 1}
            onChange={(page) => goToPart(page - 1)}
            getItemProps={(page) => ({ 'aria-label': `Part ${page}` })}
          />
        </Group>
      )}
    </>
  );
}
