import { SimpleGrid, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ProofFault } from '../../app/ledger.ts';
import { lackSentence } from '../../app/wording.ts';
import { api } from '../connection/index.ts';

/** A page that failed the proof, as the site showed it and as the copy does. */
export function Screenshots({ id, fault }: { id: string; fault: ProofFault }) {
  const { data } = useQuery({
    queryKey: ['screenshots', id, fault.id],
    queryFn: () => api.screenshots(id, fault.id),
    gcTime: 0,
  });
  const shots = [
    ['On the site', data?.site],
    ['In the copy', data?.copy],
  ] as const;
  return (
    <>
      <Text size="xs">{lackSentence(fault.lacks)}</Text>
      <SimpleGrid cols={2} spacing="xs" ml={15} mt={4}>
        {shots.map(
          ([caption, picture]) =>
            picture && (
              <figure key={caption} style={{ margin: 0 }}>
                <img
                  src={picture}
                  alt={`The page ${caption.toLowerCase()}`}
                  style={{ width: '100%', border: '1px solid var(--line)' }}
                />
                <Text component="figcaption" size="xs" c="dimmed">
                  {caption}
                </Text>
              </figure>
            ),
        )}
      </SimpleGrid>
    </>
  );
}
