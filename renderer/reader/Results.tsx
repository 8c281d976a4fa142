import { Button, CloseButton, Group, Loader, Progress, Stack, Text, UnstyledButton } from '@mantine/core';
import { IconSearchOff } from '@tabler/icons-react';
import { keepPreviousData, queryOptions, useQuery } from '@tanstack/react-query';
import { type KeyboardEvent, type Ref, useState } from 'react';
import type { SearchHit } from '../../app/ledger.ts';
import { counted } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { ErrorNotice } from '../shared/Notice.tsx';
import { Placeholder } from '../shared/Placeholder.tsx';
import { useTaskPercent } from '../state/tasks.ts';

interface Props {
  id: string;
  words: string;
  /** The original address of the page that is open. */
  openUrl?: string | null;
  ref: Ref<HTMLElement>;
  onOpen(hit: SearchHit): void;
  onClose(): void;
}

const FIRST_HITS = 50;

/** One more than is shown, which tells whether there are more. */
export const searchQuery = (id: string, words: string, shown = FIRST_HITS) =>
  queryOptions({ queryKey: [id, 'search', words, shown], queryFn: () => api.search(id, words, shown + 1) });

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const item = event.currentTarget.parentElement;
  const next = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector('button')?.focus();
}

export function Hit({ hit, isOpen, onOpen }: { hit: SearchHit; isOpen: boolean; onOpen(): void }) {
  return (
    <li>
      <UnstyledButton className="reader-hit" aria-current={isOpen && 'page'} onClick={onOpen} onKeyDown={moveFocus}>
        <Text component="span" display="block" size="sm" fw={600} truncate>
          {hit.title || hit.path}
          {hit.page && `, page ${hit.page}`}
        </Text>
        <Text component="span" display="block" size="xs" c="var(--good)" truncate>
          {hit.url.replace(/^https?:\/\//, '')}
        </Text>
        <Text component="span" size="xs" c="dimmed" mt={2} lineClamp={3}>
          {hit.snippet.map(({ text, match }, index) => (match ? <mark key={index}>{text}</mark> : text))}
        </Text>
      </UnstyledButton>
    </li>
  );
}

/** The pages that hold the words, best first. The first search of a copy has to index it, and shows how far it is. */
export function Results({ id, words, openUrl, ref, onOpen, onClose }: Props) {
  const [asked, setAsked] = useState({ words, shown: FIRST_HITS });
  const shown = asked.words === words ? asked.shown : FIRST_HITS;
  const search = useQuery({ ...searchQuery(id, words, shown), placeholderData: keepPreviousData });
  const percent = useTaskPercent(id, 'index');
  const isIndexing = search.isFetching && percent > 0 && percent < 100;
  const hits = search.data?.slice(0, shown);
  const hasMore = (search.data?.length ?? 0) > shown;

  return (
    <aside ref={ref} className="reader-results" aria-label="Search results">
      <Group justify="space-between" wrap="nowrap" pl="md" pr="xs" py={6}>
        <Text size="xs" c="dimmed" fw={560} role="status">
          {hits && !isIndexing && !search.isPlaceholderData
            ? `${hasMore ? 'More than ' : ''}${counted(hits.length, 'result')}`
            : 'Searching'}
        </Text>
        {search.isFetching && <Loader size={12} mr="auto" className="late" />}
        <CloseButton size="sm" aria-label="Close search" onClick={onClose} />
      </Group>
      {isIndexing && (
        <Stack gap={6} px="md" pb="sm">
          <Progress size="sm" value={percent} aria-label="Indexing" />
          <Text size="xs" c="dimmed">
            Reading the pages for the first search: {percent}%
          </Text>
        </Stack>
      )}
      <ErrorNotice error={search.error} />
      {hits?.length === 0 && !search.isFetching && (
        <Placeholder icon={IconSearchOff} title="No page has these words">
          Check the spelling, or try fewer words.
        </Placeholder>
      )}
      <ul>
        {hits?.map((hit) => (
          <Hit key={hit.path} hit={hit} isOpen={hit.url === openUrl} onOpen={() => onOpen(hit)} />
        ))}
        {(hasMore || (search.isPlaceholderData && shown > FIRST_HITS)) && (
          <li>
            <Button variant="subtle" fullWidth onClick={() => setAsked({ words, shown: shown * 2 })}>
              Show more results
            </Button>
          </li>
        )}
      </ul>
    </aside>
  );
}
