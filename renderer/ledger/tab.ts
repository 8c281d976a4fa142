import type { Icon } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { LedgerRows, LedgerTab } from '../../app/ledger.ts';
import type { Reason } from '../../app/reasons.ts';
import { RETRY, remedyForReason } from '../../app/remedies.ts';
import { carryOut } from '../settings/remedy.ts';

export interface Column<Row> {
  title: string;
  /** The field that a click on the heading sorts by. */
  by?: keyof Row & string;
  /** Without it, the column takes the room that is left. */
  width?: number | string;
  numeric?: boolean;
  /** `home` is the copy's own host. */
  cell(row: Row, home: string): ReactNode;
}

export type RowAction = [label: string, action: () => unknown];

/** The way past a row's trouble, where that takes more than trying again. */
export function remedyAction(id: string, { reason, url }: { reason: Reason; url: string }): RowAction | false {
  const remedy = remedyForReason(reason, url) ?? RETRY;
  return remedy !== RETRY && [remedy.label, () => carryOut(id, remedy)];
}

/** How one tab of the ledger is shown. */
export interface TabView<Tab extends LedgerTab> {
  columns: Column<LedgerRows[Tab]>[];
  actionsWidth: number;
  actions(row: LedgerRows[Tab], id: string): (RowAction | false)[];
  empty: { icon: Icon; title: string; text: string };
}
