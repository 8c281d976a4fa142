import { Autocomplete } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { api } from '../connection/index.ts';

const TYPING_PAUSE_MS = 200;
const MOST_SUGGESTED = 8;

/** The address of a saved page, pasted or found by its words. */
export function PagePicker({ id, url, onChange }: { id: string; url: string; onChange(url: string): void }) {
  const [words] = useDebouncedValue(/^https?:/.test(url) ? '' : url.trim(), TYPING_PAUSE_MS);
  const { data: hits = [] } = useQuery({
    queryKey: [id, 'pages', words],
    queryFn: () => (words ? api.search(id, words, MOST_SUGGESTED) : []),
    placeholderData: keepPreviousData,
  });
  const titles = new Map(hits.map((hit) => [hit.url, hit.title]));
  return (
    <Autocomplete
      label="Page"
      description="Paste its address, or type some of its words."
      spellCheck={false}
      value={url}
      onChange={onChange}
      data={[...titles.keys()]}
      filter={({ options }) => options}
      renderOption={({ option }) => titles.get(option.value)}
    />
  );
}
