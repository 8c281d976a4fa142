import { TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Fragment, useState } from 'react';
import { addressProblem, startCandidates } from '../../app/addresses.ts';
import type { Trace } from '../../app/ledger.ts';
import { REASONS } from '../../app/reasons.ts';
import { keyMaker } from '../../app/rules/url-key.ts';
import { api } from '../connection/index.ts';
import type { Draft } from '../settings/draft.ts';
import { Section } from '../shared/Section.tsx';

const STATES: Record<Trace['state'], string> = {
  unseen: 'Not met yet',
  waiting: 'Waiting',
  saved: 'Saved',
  redirected: 'Redirects',
  skipped: 'Skipped',
  rejected: 'Rejected',
  failed: 'Could not be copied',
};

const ROBOTS: Record<Trace['robots'], string> = {
  allowed: 'Allows it',
  forbidden: 'Keeps copiers out',
  ignored: 'Not obeyed',
  unknown: 'Not read yet',
};

const joined = (...parts: (string | null)[]): string => parts.filter(Boolean).join(': ');

const factsOf = ({ path, scope, robots, state, reason, detected, redirectsTo, referrer }: Trace) => ({
  File: path,
  Scope: joined(scope.reason ? REASONS[scope.reason].says : 'Part of the copy', scope.filter),
  'robots.txt': ROBOTS[robots],
  'So far': joined(STATES[state], reason && REASONS[reason].says, redirectsTo),
  Type: detected,
  'Linked from': referrer,
});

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
  const facts = explained && {
    Key: explained.key,
    'Winning rule': explained.rule ?? 'None',
    'Ignored keys': explained.ignoredKeys.join(', ') || 'None',
    ...(trace && factsOf(trace)),
  };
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
