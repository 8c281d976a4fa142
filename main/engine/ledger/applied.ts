import type { Settings } from '../../../app/project.ts';
import { type KeyMaker, keyMaker } from '../../../app/rules/url-key.ts';
import type { Store } from '../store/store.ts';

/** The settings that the store's rows follow. A project that has never run has none, and no rows. */
export function appliedSettings(store: Store): Settings | undefined {
  const json = store.meta('applied');
  return json === undefined ? undefined : JSON.parse(json);
}

/** Makes keys as the store's rows have them. */
export function appliedKeys(store: Store): KeyMaker {
  const defaults = { stripQuery: [], keepTrackingKeys: false, foldUrls: true, hostAliases: [] };
  return keyMaker({ ...defaults, ...appliedSettings(store) });
}
