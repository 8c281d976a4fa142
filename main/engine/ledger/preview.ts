import type { RulePreview } from '../../../app/ledger.ts';
import type { Settings } from '../../../app/project.ts';
import { SCOPE_SETTINGS } from '../../../app/rules/scope.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Store } from '../store/store.ts';
import { rulesOf } from './trace.ts';

const DECIDING = [...SCOPE_SETTINGS, 'hostAliases', 'foldUrls'] as const;

/** Counts the files that the known addresses make now, and would make under `settings`. */
export async function previewRules(store: Store, settings: Settings): Promise<RulePreview> {
  const applied = { ...settings, ...store.ledger.appliedSettings() };
  const [before, rules] = [await rulesOf(store, applied), await rulesOf(store, settings)];
  const files = store.ledger.files();
  const keys = new Set<string>();
  let [addresses, affected] = [0, 0];
  const take = (url: Address): boolean => {
    const key = rules.keys.keyOf(url);
    keys.add(key);
    return url.includes('?') && key !== before.keys.keyOf(url);
  };
  if (DECIDING.every((name) => JSON.stringify(settings[name]) === JSON.stringify(applied[name]))) {
    for (const { url } of files.addresses) {
      addresses++;
      if (take(url)) affected++;
    }
  } else {
    for (const row of store.ledger.candidates()) {
      const isWanted = !rules.whyNot(row);
      // A narrower scope empties the queue, but takes no saved file away.
      const isAdmitted = isWanted || row.state === 'saved';
      if (isAdmitted || row.state !== 'skipped') addresses++;
      if ((isAdmitted && take(row.url)) || isWanted === Boolean(before.whyNot(row))) affected++;
    }
  }
  return { addresses, affected, filesBefore: files.count, filesAfter: keys.size };
}
