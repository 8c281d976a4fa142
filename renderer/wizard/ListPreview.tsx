import { counted, formatCount } from '../../app/wording.ts';
import { Notice } from '../shared/Notice.tsx';
import type { Plan } from './usePlan.ts';

const MOST_SHOWN = 200;
const MOST_MARKED = 5;

/** What was made of a pasted text: the addresses found in it, and the lines that hold none. */
export function ListPreview({ plan: { addresses, unread } }: { plan: Plan }) {
  return (
    <>
      {addresses.length > 1 && (
        <details className="list-preview">
          <summary>{counted(addresses.length, 'address', 'addresses')}. The first is checked now.</summary>
          <ol aria-label="Addresses" className="wraps">
            {addresses.slice(0, MOST_SHOWN).map((address) => (
              <li key={address}>{address}</li>
            ))}
          </ol>
          {addresses.length > MOST_SHOWN && `and ${formatCount(addresses.length - MOST_SHOWN)} more`}
        </details>
      )}
      {addresses.length > 0 && unread.length > 0 && (
        <Notice tone="warn" title={`${counted(unread.length, 'line is', 'lines are')} left out`}>
          {unread.slice(0, MOST_MARKED).map(({ line, problem }) => (
            <div key={`${line} ${problem}`}>
              Line {line}: {problem}.
            </div>
          ))}
          {unread.length > MOST_MARKED && `and ${formatCount(unread.length - MOST_MARKED)} more`}
        </Notice>
      )}
    </>
  );
}
