import { CLUTTER_KINDS, type ClutterKind, type Decision } from '../../../app/clutter.ts';
import {
  CANONICAL_DECISION,
  LARGE_FILES_DECISION,
  NOTHING_LEARNED,
  sessionDecision,
} from '../../../app/rules/learned.ts';
import { APPLICATIONS } from '../sites/recognise.ts';
import type { Store } from '../store/store.ts';

/** What Sitefold has decided by itself in this copy, where that has had an effect. */
export function decisionsOf(store: Store): Decision[] {
  const { sessionKeys, unfoldings } = store.meta.get('learned') ?? NOTHING_LEARNED;
  const leftOut = store.ledger.leftOutByDecision().flatMap((tally): Decision | [] => {
    const [, subject = '', rest = ''] = /^([^:]*):(.*)/s.exec(tally.id) ?? [];
    if (tally.id === CANONICAL_DECISION) return { ...tally, kind: 'canonical' };
    if (tally.id === LARGE_FILES_DECISION) return { ...tally, kind: 'large-files' };
    if (subject === 'endless') return { ...tally, kind: 'endless', family: rest };
    const application = APPLICATIONS.get(subject)?.name;
    return application && rest in CLUTTER_KINDS ? { ...tally, kind: rest as ClutterKind, application } : [];
  });
  const sessions = sessionKeys.map(({ site, key }): Decision => {
    const tally = store.ledger.foldedWithout(site, key.startsWith('/') ? '/' : `${key}=`);
    return { id: sessionDecision({ site, key }), kind: 'session', site, key, ...tally };
  });
  const unfolded = unfoldings.map(
    ({ site, folding, path = '', examples }): Decision => ({
      id: `unfolded:${folding}:${site}${path}`,
      kind: 'unfolded',
      site: site + path,
      count: examples.length,
      examples,
    }),
  );
  return [...leftOut, ...sessions, ...unfolded].filter(({ count }) => count > 0);
}
