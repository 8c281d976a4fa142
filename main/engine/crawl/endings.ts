import type { Failure } from '../../../app/reasons.ts';
import { noteChange } from '../revise/changes.ts';
import { type AddressChange, changeAddress } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Crawl } from './crawl.ts';
import { countVariants } from './leaders.ts';

type Ending = 'failed' | 'skipped' | 'rejected';

/** Marks a row that has once been asked to sign in. */
const ASKED_ONCE = 'It asked for a sign-in although a session was held.';

/** What is saved stays, whatever the site says now. */
function keepWhatIsSaved({ workspace }: Crawl, row: AddressRow, { reason }: Failure): void {
  const isGone = row.state === 'saved' && reason === 'not-found';
  if (row.state === 'saved') noteChange(workspace.store, row, isGone ? 'gone' : 'kept', { reason });
  changeAddress(workspace.store, row, { queued: 0, gone: isGone ? 1 : row.gone });
}

/** Ends a visit that brought no file. */
export function endWithout(
  crawl: Crawl,
  row: AddressRow,
  state: Ending,
  failure: Failure,
  more: AddressChange = {},
): void {
  const { store, admission } = crawl.workspace;
  if (row.state === 'saved' || row.state === 'redirected' || row.state === 'twin') {
    keepWhatIsSaved(crawl, row, failure);
    return;
  }
  const { reason, status = null, detail = null } = failure;
  const wasGuessed = row.source === 'guess' && state !== 'skipped' && reason !== 'type-not-allowed';
  const ending: AddressChange = wasGuessed ? { state: 'skipped', reason: 'wrong-guess' } : { state, reason, ...more };
  changeAddress(store, row, { queued: 0, status, detail, ...ending });
  const anotherMayDo = state !== 'skipped' || reason === 'robots';
  if (anotherMayDo && reason !== 'type-not-allowed' && countVariants(store, row.key, 1) > 0)
    admission.promoteAnother(row);
  admission.refresh(row);
}

/**
 * Ends a visit that met a sign-in. With a session held, the run halts so that the user can sign in again. An address
 * that asks a second time is closed to this account, and must not hold up the rest.
 */
export function endAtSignIn(crawl: Crawl, row: AddressRow, status: number): void {
  if (crawl.isSignedIn && row.detail !== ASKED_ONCE && row.source !== 'guess') {
    changeAddress(crawl.workspace.store, row, { detail: ASKED_ONCE });
    crawl.insights.raise({ id: 'signed-out', kind: 'signed-out', url: crawl.workspace.roots[0] ?? row.url });
    crawl.halt('signed-out');
  } else
    endWithout(crawl, row, 'failed', { reason: 'sign-in', status, detail: crawl.isSignedIn ? ASKED_ONCE : undefined });
}
