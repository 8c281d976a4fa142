import { TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Fragment, useState } from 'react';
import { addressProblem, startCandidates } from '../../app/addresses.ts';
import { keyMaker } from '../../app/rules/url-key.ts';
import { keyFacts, traceFacts } from '../../app/trace-facts.ts';
import { api } from '../connection/index.ts';
import type { Draft } from '../settings/draft.ts';
import { Section } from '../shared/Section.tsx';

/** Shows what the rules on screen, applied or not, make of one address. */
export function AddressTester({ id, draft }: { id?: string; draft: Draft }) {
  const [typed, setTyped] = useState('');
  const [text] = useDebouncedValue(typed.trim(), 200);
  const [address] = startCandidates(text);
  const { data: trace, error } = useQuery({
    queryKey: [id, 'trace', text, draft.change],
    queryFn: id && address ? () => api.trace(id, text, draft.change) : () => null,
    placeholderData: keepPreviousData,
  });
  const explained = address && (trace ?? keyMaker(draft.values).explain(address));
  const facts = explained && { ...keyFacts(explained), ...(trace && traceFacts(trace)) };
  return (
    <Section title="Try it out" about="See what these rules make of an address. Nothing is downloaded.">
      <TextInput
        aria-label="Test an address"
        placeholder="example.com/page?sid=123"
        spellCheck={false}
        value={typed}
        error={text && (addressProblem(text) ?? error?.message)}
        onChange={(event) => setTyped(event.currentTarget.value)}
      />
      {facts && (
        <dl className="facts" aria-live="polite">
          {Object.entries(facts)
            .filter(([, fact]) => fact)
            .map(([name, fact]) => (
              <Fragment key={name}>
                <dt>{name}</dt>
                <dd>{fact}</dd>
              </Fragment>
            ))}
        </dl>
      )}
    </Section>
  );
}
