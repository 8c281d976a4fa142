import { Button, Group, Loader, Stack, Text, Title } from '@mantine/core';
import { IconSearchOff } from '@tabler/icons-react';
import { useQueries } from '@tanstack/react-query';
import pLimit from 'p-limit';
import type { Copy } from '../../app/api.ts';
import type { SearchHit } from '../../app/ledger.ts';
import { api } from '../connection/index.ts';
import { Hit } from '../reader/Results.tsx';
import { ErrorNotice } from '../shared/Notice.tsx';
import { Placeholder } from '../shared/Placeholder.tsx';
import { SiteIcon } from '../shared/SiteIcon.tsx';
import { showFound } from '../state/routes.ts';
import { useTaskPercent } from '../state/tasks.ts';
import '../reader/reader.css';

const HITS_PER_COPY = 4;
/** Each search takes a thread, and a copy's first one reads all its pages. */
const turn = pLimit(2);

function Indexing({ copy }: { copy: Copy }) {
  const percent = useTaskPercent(copy.id, 'index');
  if (percent === 0 || percent === 100) return null;
  return (
    <Text size="sm" c="dimmed">
      Reading {copy.name} for its first search: {percent}%
    </Text>
  );
}

function Found({ copy, words, hits }: { copy: Copy; words: string; hits: SearchHit[] }) {
  return (
    <section className="panel library-hits" aria-label={`Results in ${copy.name}`}>
      <Group gap="xs" px="md" pt="sm" wrap="nowrap">
        <SiteIcon copy={copy} size={24} />
        <Title order={2} size="h4" className="fill clip">
          {copy.name}
        </Title>
        {hits.length > HITS_PER_COPY && (
          <Button size="xs" variant="subtle" onClick={() => showFound(copy.id, { words, hit: hits[0] as SearchHit })}>
            All results here
          </Button>
        )}
      </Group>
      <ul>
        {hits.slice(0, HITS_PER_COPY).map((hit) => (
          <Hit key={hit.path} hit={hit} isOpen={false} onOpen={() => showFound(copy.id, { words, hit })} />
        ))}
      </ul>
    </section>
  );
}

/** The best pages of every copy, which appear as each copy answers. */
export function LibrarySearch({ copies, words, hasNames }: { copies: Copy[]; words: string; hasNames: boolean }) {
  const searches = useQueries({
    queries: copies.map(({ id }) => ({
      queryKey: [id, 'best', words],
      queryFn: ({ signal }: { signal: AbortSignal }) =>
        turn(() => (signal.aborted ? [] : api.search(id, words, HITS_PER_COPY + 1))),
    })),
  });
  const isSearching = searches.some(({ isPending }) => isPending);
  const isFruitless = !isSearching && !hasNames && searches.every(({ data }) => !data?.length);
  return (
    <Stack gap="sm" mt="sm">
      {copies.map((copy, at) => {
        const { data: hits, error } = searches[at] ?? {};
        if (error)
          return <ErrorNotice key={copy.id} error={new Error(`${copy.name} was not searched: ${error.message}`)} />;
        if (!hits) return <Indexing key={copy.id} copy={copy} />;
        return hits.length > 0 && <Found key={copy.id} copy={copy} words={words} hits={hits} />;
      })}
      <div role="status">
        {isSearching && <Loader size="sm" className="late" aria-label="Searching" />}
        {isFruitless && (
          <Placeholder icon={IconSearchOff} title="No copy has these words">
            Check the spelling, or try fewer words.
          </Placeholder>
        )}
      </div>
    </Stack>
  );
}
