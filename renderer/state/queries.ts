import { QueryClient, queryOptions, useQuery } from '@tanstack/react-query';
import type { Environment } from '../../app/api.ts';
import { api } from '../connection/index.ts';

/** What the window has asked the service. Answers about one copy have keys that start with its id. */
export const queries = new QueryClient({
  defaultOptions: {
    // The service is on this machine, so it answers while the computer is offline.
    queries: { networkMode: 'always', retry: false, refetchOnWindowFocus: false, gcTime: 10_000 },
    mutations: { networkMode: 'always' },
  },
});

export const environmentQuery = queryOptions({
  queryKey: ['environment'],
  queryFn: () => api.environment(),
  staleTime: Number.POSITIVE_INFINITY,
});

export const useEnvironment = (): Environment | undefined => useQuery(environmentQuery).data;

export const settingsQuery = (id: string) =>
  queryOptions({ queryKey: [id, 'settings'], queryFn: () => api.getSettings(id) });

export const refresh = (id: string): Promise<void> => queries.invalidateQueries({ queryKey: [id] });
