import { useThrottledValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { LedgerQuery } from '../../app/ledger.ts';
import { api } from '../connection/index.ts';

export type RowFilter = Omit<LedgerQuery, 'offset' | 'limit'>;

const STEP = 50;
export const LIVE_INTERVAL_MS = 400;

/** The rows around `first`. The window never holds more than these, however long the list is. */
export function useRows(id: string, filter: RowFilter, first: number, live: boolean) {
  const offset = useThrottledValue(Math.max(0, Math.floor(first / STEP) - 1) * STEP, 60);
  return useQuery({
    queryKey: [id, 'ledger', filter, offset],
    async queryFn() {
      const asked = performance.now();
      const page = await api.ledger(id, { ...filter, offset, limit: 4 * STEP });
      return { ...page, offset, tookMs: performance.now() - asked };
    },
    placeholderData: keepPreviousData,
    // A costly search or sort is repeated less often, so that it does not hold the copy back.
    refetchInterval: ({ state }) => live && Math.max(LIVE_INTERVAL_MS, 3 * (state.data?.tookMs ?? 0)),
    gcTime: 1000,
  });
}
