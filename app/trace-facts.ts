import type { Trace } from './ledger.ts';
import { REASONS } from './reasons.ts';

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

/** What the rules make of an address, by label. */
export const keyFacts = ({ key, rule, ignoredKeys }: Pick<Trace, 'key' | 'rule' | 'ignoredKeys'>) => ({
  Key: key,
  'Winning rule': rule ?? 'None',
  'Ignored keys': ignoredKeys.join(', ') || 'None',
});

/** What a copy knows of it besides. A fact that does not apply is null. */
export const traceFacts = ({ state, reason, scope, detected, ...trace }: Trace) => ({
  'So far': joined(STATES[state], reason && REASONS[reason].says, trace.redirectsTo),
  File: state === 'saved' ? trace.path : `${trace.path} (if it were saved)`,
  'Same page as': trace.foldedInto,
  Scope: joined(scope.reason ? REASONS[scope.reason].says : 'Part of the copy', scope.filter),
  'robots.txt': ROBOTS[trace.robots],
  Type: detected && `${detected}, declared as ${trace.declared ?? 'nothing'}`,
  'Linked from': trace.referrer,
});
