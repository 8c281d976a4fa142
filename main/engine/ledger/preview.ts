import type { RulePreview } from '../../../app/ledger.ts';
import type { Settings } from '../../../app/project.ts';
import type { Store } from '../store/store.ts';
import { rulesOf } from './trace.ts';

const SCOPE_SETTINGS = ['scope', 'filters', 'depth', 'allowedHosts', 'hostAliases', 'foldUrls'] as const;

/** Counts the files that the known addresses make now, and would make under `settings`. */
export async function previewRules(store: Store, settings: Settings): Promise<RulePreview> {
  const applied = store.ledger.appliedSettings();
  const rules = await rulesOf(store, settings);
  const files = store.ledger.files();
  const keys = new Set<string>();
  let addresses = 0;
  if (SCOPE_SETTINGS.every((name) => JSON.stringify(settings[name]) === JSON.stringify(applied[name]))) {
    for (const { url } of files.addresses) {
      addresses++;
      keys.add(rules.keys.keyOf(url));
    }
  } else {
    for (const row of store.ledger.candidates()) {
      // A narrower scope empties the queue, but takes no saved file away.
      const isAdmitted = row.state === 'saved' || !rules.whyNot(row);
      if (isAdmitted || row.state !== 'skipped') addresses++;
      if (isAdmitted) keys.add(rules.keys.keyOf(row.url));
    }
  }
  return { addresses, filesBefore: files.count, filesAfter: keys.size };
}
