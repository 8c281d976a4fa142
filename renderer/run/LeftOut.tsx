import { Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Copy } from '../../app/api.ts';
import { type Decision, decisionText } from '../../app/clutter.ts';
import { including } from '../../app/remedies.ts';
import { counted } from '../../app/wording.ts';
import { api } from '../connection/index.ts';
import { LIVE_INTERVAL_MS } from '../ledger/useRows.ts';
import { carryOut } from '../settings/remedy.ts';
import { ActionButton } from '../shared/ActionButton.tsx';
import { shortUrl } from '../shared/format.ts';
import './left-out.css';

const addresses = (count: number): string => counted(count, 'address', 'addresses');

function DecisionRow({ id, decision }: { id: string; decision: Decision }) {
  const { title, why } = decisionText(decision);
  return (
    <li>
      <div className="fill">
        <Text size="sm">
          <b>{title}</b> <span className="note">{why}</span>
        </Text>
        {decision.examples.slice(0, 2).map((url) => (
          <div key={url} className="clip note" title={url}>
            {shortUrl(url)}
          </div>
        ))}
      </div>
      <span className="note figures">{addresses(decision.count)}</span>
      {decision.kind !== 'unfolded' && (
        <ActionButton
          size="xs"
          variant="default"
          aria-label={`Include: ${title}`}
          action={() => carryOut(id, including(decision.id))}
        >
          Include
        </ActionButton>
      )}
    </li>
  );
}

/** What Sitefold decided by itself, a row for each decision. */
export function LeftOut({ copy }: { copy: Copy }) {
  const { data = [] } = useQuery({
    queryKey: [copy.id, 'decisions'],
    queryFn: () => api.decisions(copy.id),
    refetchInterval: copy.status === 'running' && 3 * LIVE_INTERVAL_MS,
  });
  if (data.length === 0) return null;
  const total = data.reduce((sum, { kind, count }) => (kind === 'unfolded' ? sum : sum + count), 0);
  return (
    <details className="panel left-out">
      <summary>
        {total > 0 ? 'Clutter left out' : 'Similar addresses saved apart'}{' '}
        {total > 0 && <span className="note">{addresses(total)}</span>}
      </summary>
      <ul aria-label="What Sitefold decided">
        {data.map((decision) => (
          <DecisionRow key={decision.id} id={copy.id} decision={decision} />
        ))}
      </ul>
    </details>
  );
}
