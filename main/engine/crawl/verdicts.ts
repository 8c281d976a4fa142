import type { Reason, SkipReason } from '../../../app/reasons.ts';
import type { AddressRow } from '../store/rows.ts';
import { repeatsItself } from '../watch/paths.ts';
import type { Workspace } from '../workspace.ts';

export type Candidate = Pick<AddressRow, 'url' | 'use' | 'source' | 'depth' | 'hops'> &
  Partial<Pick<AddressRow, 'override'>>;

export interface Verdict {
  reason: SkipReason;
  rule?: string;
}

const LONGEST_ADDRESS = 16_384;
/** How deep frames from outside the scope may nest, and anything else. Import chains are long; frames fan out. */
const MOST_FOREIGN_FRAMES = 3;
const MOST_HOPS = 40;

/** The reasons that `whyNot` gives, which another way of reaching the address may overturn. */
export const JUDGED_ON_SIGHT: ReadonlySet<Reason | null> = new Set<Reason>([
  'out-of-scope',
  'filter',
  'depth',
  'nested-too-deep',
  'repeating-path',
]);

/** Why an address is not to be requested, as far as that is known without the network. */
export function whyNot(
  { scope }: Workspace,
  { url, use, source, depth, hops, override }: Candidate,
): Verdict | undefined {
  if (override === 'skip') return { reason: 'by-user' };
  if (source === 'start' || override === 'include') return undefined;
  if (url.length > LONGEST_ADDRESS) return { reason: 'address-too-long' };
  const verdict = scope.judge(url, use, depth);
  if (verdict) return verdict;
  const isForeignFrame = use === 'frame' && source !== 'redirect' && !scope.contains(url);
  if (hops > (isForeignFrame ? MOST_FOREIGN_FRAMES : MOST_HOPS)) return { reason: 'nested-too-deep' };
  if ((use === 'page' || use === 'frame') && repeatsItself(url)) return { reason: 'repeating-path' };
  return undefined;
}
