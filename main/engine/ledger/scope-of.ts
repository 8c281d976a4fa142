import { startCandidates } from '../../../app/addresses.ts';
import type { Settings } from '../../../app/project.ts';
import { makeScope, type Scope, scopeReady } from '../../../app/rules/scope.ts';
import type { Store } from '../store/store.ts';

/** The scope that these settings would give the project. */
export async function scopeOf(store: Store, settings: Settings): Promise<Scope> {
  await scopeReady(settings);
  const roots = store.meta('roots');
  return makeScope(settings, roots?.length ? roots : settings.startUrls.flatMap((typed) => startCandidates(typed)));
}
