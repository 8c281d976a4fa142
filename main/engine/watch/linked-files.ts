import type { Reason } from '../../../app/reasons.ts';
import { REASONS } from '../../../app/reasons.ts';
import { isPageType } from '../../../app/rules/type-names.ts';
import type { Admitting } from '../admit/admission.ts';
import type { Outcome } from '../process/outcome.ts';
import { LONGEST_CHAIN } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';

/** Faults that may pass, so that the file is a gap in the copy. After any other, no visitor gets it either. */
const WORTH_A_RETRY: ReadonlySet<Reason> = new Set([
  'timeout',
  'connection-lost',
  'cut-short',
  'server-busy',
  'cannot-save',
  'stopped',
]);

/** A file outside the scope is wanted only as a file, and a link to a host that has gone leaves no gap in the copy. */
export function screenLinkedFile({ store, rules }: Admitting, row: AddressRow, outcome: Outcome): Outcome {
  const { kind, url } = outcome;
  const type = kind === 'received' ? outcome.facts.type : kind === 'rejected' ? outcome.evidence?.type : undefined;
  if (kind !== 'failed' && !isPageType(type)) return outcome;
  let link: AddressRow | undefined = row;
  for (let hop = 0; link?.source === 'redirect' && hop < LONGEST_CHAIN; hop++)
    link = store.addresses.byId(link.referrer);
  if (!link || !rules.isLinkedFile(link) || (link !== row && rules.scope.contains(row.url))) return outcome;
  if (kind !== 'failed') return { kind: 'skipped', url, failure: { reason: 'page-elsewhere' } };
  const { reason, status } = outcome.failure;
  if (rules.isHome(url) || WORTH_A_RETRY.has(reason)) return outcome;
  return { kind: 'skipped', url, failure: { reason: 'file-elsewhere', status, detail: REASONS[reason].says } };
}
