import type { UrlKey } from '../../../app/rules/url-key.ts';
import { electLeader } from '../crawl/leaders.ts';
import { holdBack } from '../mirror/arrange.ts';
import { changeAddress } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Workspace } from '../workspace.ts';

/**
 * Gives every address the key that today's rules make, and every key one leader, in one commit. A merged file is
 * held back rather than deleted, so taking the rule away brings it back without the network.
 */
export function rekey(workspace: Workspace): void {
  const { store, staging, keys } = workspace;
  staging.commit();
  store.db.exec(
    'CREATE TEMP TABLE IF NOT EXISTS touched (id INTEGER PRIMARY KEY, key TEXT UNIQUE); DELETE FROM touched',
  );
  for (const { id, url, key } of store.walk<AddressRow>('SELECT id, url, key FROM addresses WHERE true')) {
    const next = keys.keyOf(url);
    if (next === key) continue;
    const row = store.address(id) as AddressRow;
    // Every changed row steps down first, since two leaders of one key cannot exist even for a moment.
    changeAddress(store, row, { key: next, folded: 1, queued: 0 });
    if (row.state === 'saved') holdBack(workspace, row);
    store.run('INSERT OR IGNORE INTO touched (key) VALUES (?), (?)', key, next);
  }
  store.run(
    'INSERT OR IGNORE INTO touched (key) SELECT key FROM addresses variant WHERE folded = 1 AND NOT EXISTS (SELECT 1 FROM addresses WHERE key = variant.key AND folded = 0)',
  );

  for (const { key } of store.walk<{ id: number; key: UrlKey }>('SELECT id, key FROM touched WHERE true')) {
    const { leader, former } = electLeader(store, key);
    if (former?.state === 'saved') holdBack(workspace, former);
    if (leader?.state === 'saved' && leader.path === null) holdBack(workspace, leader);
  }
  // Half an update would otherwise pass over the rows that have just changed places.
  if (store.meta('update')?.open) {
    store.run(
      'UPDATE addresses SET queued = 3 WHERE displaced = 1 AND path IS NULL AND folded = 0 AND id NOT IN (SELECT id FROM changes)',
    );
  }
}
