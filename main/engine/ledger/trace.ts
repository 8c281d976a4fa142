import { withoutRoute } from '../../../app/hash-routes.ts';
import type { Trace } from '../../../app/ledger.ts';
import type { Settings } from '../../../app/project.ts';
import type { Reason } from '../../../app/reasons.ts';
import { makeFilters } from '../../../app/rules/filters.ts';
import { type Address, keyMaker } from '../../../app/rules/url-key.ts';
import { parseRobots } from '../crawl/robots-file.ts';
import { guessPath, pathFor } from '../mirror/names.ts';
import { findVariant, originOf } from '../store/addresses.ts';
import type { AddressRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import { appliedKeys } from './applied.ts';
import { scopeOf } from './scope-of.ts';

/** The row of exactly this address. Rows are filed under the rules in force, whatever rules are being tried. */
function ownRow(store: Store, url: Address): AddressRow | undefined {
  const key = appliedKeys(store).keyOf(url);
  return findVariant(store, store.leader(key), key, url);
}

const DROP = `SELECT entry.reason, sitemaps.url AS sitemap
  FROM sitemaps CROSS JOIN sitemap_drops entry ON entry.sitemap = sitemaps.id AND entry.url = ?`;

function robotsVerdict(store: Store, { obeyRobots }: Settings, url: Address): Trace['robots'] {
  if (!obeyRobots) return 'ignored';
  const origin = originOf(url);
  const body = store.value<Uint8Array>('SELECT body FROM robots WHERE origin = ?', origin);
  if (body === undefined) return 'unknown';
  return parseRobots(origin, Buffer.from(body ?? '')).allows(withoutRoute(url)) ? 'allowed' : 'forbidden';
}

async function scopeVerdict(store: Store, settings: Settings, url: Address, row?: AddressRow): Promise<Trace['scope']> {
  if (row?.source === 'start' || row?.override === 'include') return { admitted: true, reason: null, filter: null };
  const excluded = (await scopeOf(store, settings)).judge(url, row?.use ?? 'page', row?.depth ?? 0);
  if (excluded) return { admitted: false, reason: excluded.reason, filter: excluded.rule ?? null };
  // The size that a filter turned down is not kept, but the filter is.
  if (row?.reason === 'filter' && row.status !== null && settings.filters.includes(row.rule ?? '')) {
    return { admitted: false, reason: 'filter', filter: row.rule };
  }
  const known = { type: row?.type ?? undefined, bytes: row?.state === 'saved' ? row.bytes : undefined };
  const { admit = true, filter = null } = makeFilters(settings.filters, settings.foldUrls).verdict(url, known) ?? {};
  return { admitted: admit, reason: admit ? null : 'filter', filter };
}

/** Everything that decides an address's fate under `settings`, and what became of it so far. */
export async function trace(store: Store, settings: Settings, url: Address): Promise<Trace> {
  const own = ownRow(store, url);
  const { key, rule, ignoredKeys } = keyMaker(settings).explain(url);
  const leader = store.leader(key);
  // A folded address shares its leader's fate, unless it was left out on its own account.
  const row = own?.state === 'skipped' ? own : (leader ?? (own?.folded ? undefined : own));
  const end = row && (row.state === 'skipped' ? row : store.destination(row));
  const dropped = row ? undefined : store.get<{ reason: Reason; sitemap: string }>(DROP, url);
  const savedPath = row?.key === key && end?.state === 'saved' ? end.path : null;
  const isTwin = row?.state === 'twin';
  return {
    url,
    key,
    rule,
    ignoredKeys,
    path:
      savedPath ?? (end?.type ? pathFor(key, end.type, end.fileName ?? undefined) : guessPath(key, row?.use ?? 'page')),
    scope: await scopeVerdict(store, settings, url, own ?? row),
    robots: robotsVerdict(store, settings, url),
    state: row?.state === 'twin' ? 'saved' : (row?.state ?? (dropped ? 'skipped' : 'unseen')),
    reason: end?.reason ?? dropped?.reason ?? null,
    declared: end?.declared ?? null,
    detected: end?.type ?? null,
    foldedInto: isTwin ? (end?.url ?? null) : row && row.url !== url ? row.url : null,
    redirectsTo: row?.state === 'redirected' ? (end?.url ?? null) : null,
    referrer: store.address(own?.referrer ?? 0)?.url ?? dropped?.sitemap ?? null,
  };
}
