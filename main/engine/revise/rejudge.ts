import type { Reason } from '../../../app/reasons.ts';
import { electLeader } from '../crawl/leaders.ts';
import { JUDGED_ON_SIGHT, whyNot } from '../crawl/verdicts.ts';
import { admitLinks } from '../mirror/documents.ts';
import { rescan } from '../mirror/relink.ts';
import { changeAddress, requeue } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Workspace } from '../workspace.ts';

/** Queues a row, and lets it lead its key if the leader there is left out. */
export function admitAfterAll({ store, admission }: Workspace, row: AddressRow): void {
  requeue(store, row);
  const isUnled = row.folded && JUDGED_ON_SIGHT.has(store.leader(row.key)?.reason ?? null);
  const leader = isUnled ? electLeader(store, row.key).leader : row;
  if (leader?.queued) admission.onQueued(leader.origin);
}

/** Judges again the addresses that were left out, or that failed, for one of these reasons. */
export function rejudge(
  workspace: Workspace,
  reasons: readonly Reason[],
  shelf: 'skipped' | 'rejected' | 'failed' = 'skipped',
  stands: (row: AddressRow) => boolean = () => false,
): void {
  const { store } = workspace;
  const select = 'SELECT * FROM addresses WHERE shelf = ? AND reason IN (SELECT value FROM json_each(?))';
  for (const { id } of store.walk<AddressRow>(select.replace('*', 'id'), shelf, JSON.stringify(reasons))) {
    const row = store.address(id) as AddressRow;
    if (stands(row)) continue;
    const verdict = whyNot(workspace, row);
    if (!verdict) admitAfterAll(workspace, row);
    else if (shelf === 'skipped') changeAddress(store, row, { reason: verdict.reason, rule: verdict.rule ?? null });
  }
}

/** Takes off the queue what today's rules leave out. What is saved stays. */
export function rejudgeQueue(workspace: Workspace): void {
  const { store } = workspace;
  for (const { id } of store.walk<AddressRow>("SELECT id FROM addresses WHERE state = 'waiting'")) {
    const row = store.address(id) as AddressRow;
    const verdict = whyNot(workspace, row);
    if (!verdict) continue;
    changeAddress(store, row, { state: 'skipped', queued: 0, reason: verdict.reason, rule: verdict.rule ?? null });
    if (!row.folded) electLeader(store, row.key);
  }
}

/** Pages arrive in any order, so one may prove nearer to the start than it seemed. Then so are its links. */
export async function spreadDepths(workspace: Workspace): Promise<void> {
  const { store, admission } = workspace;
  for (const id of admission.nearer.splice(0)) {
    const row = store.address(id) as AddressRow;
    const target = row.state !== 'saved' ? store.address(row.redirectTo ?? 0) : undefined;
    if (target)
      admission.admit(target.url, {
        use: target.use,
        source: 'redirect',
        referrer: id,
        depth: row.depth,
        hops: target.hops,
      });
    const document = row.state === 'saved' ? await rescan(workspace, row) : undefined;
    if (document) admitLinks(workspace, row, document.scan);
  }
}
