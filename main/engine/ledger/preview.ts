import type { RulePreview } from '../../../app/ledger.ts';
import type { Settings } from '../../../app/project.ts';
import { keyMaker } from '../../../app/rules/url-key.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { appliedSettings } from './applied.ts';
import { scopeOf } from './scope-of.ts';

type Candidate = Pick<AddressRow, 'url' | 'use' | 'depth'> & { exempt: number; skipped: number };

const IS_FILE = "state IN ('saved', 'waiting')";

/** Addresses that have a file or are due one, their own or their leader's. */
const HAS_FILE = `${IS_FILE} AND (folded = 0
  OR EXISTS (SELECT 1 FROM addresses WHERE key = a.key AND folded = 0 AND ${IS_FILE}))`;

/** Addresses that other rules might let in. */
const RULED_OUT = "state = 'skipped' AND reason IN ('out-of-scope', 'filter', 'depth') AND status IS NULL";

const SCOPE_SETTINGS = ['scope', 'filters', 'depth', 'allowedHosts', 'hostAliases', 'foldUrls'] as const;

/** Counts the files that the known addresses make now, and would make under `settings`. */
export async function previewRules(store: Store, settings: Settings): Promise<RulePreview> {
  const applied = appliedSettings(store);
  const { keyOf } = keyMaker(settings);
  const keys = new Set<string>();
  let addresses = 0;

  if (SCOPE_SETTINGS.every((name) => JSON.stringify(settings[name]) === JSON.stringify(applied?.[name]))) {
    for (const { url } of store.iterate<Candidate>(`SELECT url FROM addresses a WHERE ${HAS_FILE}`)) {
      addresses++;
      keys.add(keyOf(url));
    }
  } else {
    // A narrower scope empties the queue, but takes no saved file away.
    const scope = await scopeOf(store, settings);
    const candidates = store.iterate<Candidate>(`
      SELECT url, use, depth, state = 'skipped' AS skipped,
        source = 'start' OR override IS 'include' OR state = 'saved' AS exempt
      FROM addresses a WHERE (${HAS_FILE}) OR (${RULED_OUT})`);
    for (const { url, use, depth, exempt, skipped } of candidates) {
      const admitted = exempt || !scope.judge(url, use, depth);
      if (admitted || !skipped) addresses++;
      if (admitted) keys.add(keyOf(url));
    }
  }
  const filesBefore = store.value<number>("SELECT sum(count) FROM tallies WHERE shelf IN ('saved', 'waiting')") ?? 0;
  return { addresses, filesBefore, filesAfter: keys.size };
}
