import { Group, Stack, Text, VisuallyHidden } from '@mantine/core';
import { IconCheck, IconPlus } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { ruleAdding } from '../../app/rules/strip-query.ts';
import { type Address, keyMaker } from '../../app/rules/url-key.ts';
import { counted, formatCount } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import type { Draft } from '../settings/draft.ts';
import { ErrorNotice } from '../shared/Notice.tsx';

const MOST_HOSTS = 12;
const MOST_KEYS = 30;

/** The query keys met on each host. A click adds one to the rules. */
export function SeenKeys({ id, running, draft }: { id: string; running: boolean; draft: Draft }) {
  const { data: hosts, error } = useQuery({
    queryKey: [id, 'query-keys'],
    queryFn: () => api.queryKeys(id),
    refetchInterval: running && 3000,
  });
  const { explain } = keyMaker(draft.values);

  function chip(host: string, key: string, count: number) {
    const explained = explain(`http://${host}/?${encodeURIComponent(key)}=` as Address);
    const ignored = explained.ignoredKeys.includes(key);
    const Mark = ignored ? IconCheck : IconPlus;
    return (
      <button
        key={key}
        type="button"
        className="key-chip"
        aria-disabled={ignored}
        title={`In ${counted(count, 'address', 'addresses')}`}
        onClick={() => ignored || draft.set('stripQuery', ruleAdding(draft.lines('stripQuery'), explained.key, key))}
      >
        <Mark size={13} aria-hidden />
        <VisuallyHidden>{ignored ? 'Ignoring' : 'Ignore'} </VisuallyHidden>
        <span className="clip">{key}</span>
        <VisuallyHidden> on {host}</VisuallyHidden>
        <span className="note" aria-hidden>
          {formatCount(count)}
        </span>
      </button>
    );
  }

  return (
    <Stack gap={8}>
      <Text className="eyebrow">Keys seen on this site</Text>
      <ErrorNotice error={error} />
      {hosts?.length === 0 && (
        <Text size="sm" c="dimmed">
          No address met so far has a query (the part after a question mark).
        </Text>
      )}
      {hosts?.slice(0, MOST_HOSTS).map(({ host, keys }) => (
        <Group key={host} gap={6}>
          <Text size="sm" mr={4} truncate>
            {host}
          </Text>
          {keys.slice(0, MOST_KEYS).map(({ key, count }) => chip(host, key, count))}
          {keys.length > MOST_KEYS && <span className="note">and {formatCount(keys.length - MOST_KEYS)} rarer</span>}
        </Group>
      ))}
      {hosts && hosts.length > MOST_HOSTS && (
        <span className="note">and {counted(hosts.length - MOST_HOSTS, 'more host')}</span>
      )}
    </Stack>
  );
}
