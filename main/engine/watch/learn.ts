import type { Learned } from '../../../app/rules/learned.ts';
import type { Admitting } from '../admit/admission.ts';

/** Adds to what a copy knows of its sites. What changes keys counts once the rules are next applied. */
export function learn({ store, rules }: Pick<Admitting, 'store' | 'rules'>, change: Partial<Learned>): void {
  rules.learn({ ...rules.learned, ...change });
  store.meta.set('learned', rules.learned);
  if (change.sessionKeys || change.unfoldings) store.meta.set('keysAreStale', true);
}
