import { startCandidates } from '../../../app/addresses.ts';
import { withoutRoute } from '../../../app/hash-routes.ts';
import type { Trace } from '../../../app/ledger.ts';
import type { Settings } from '../../../app/project.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import { Rules } from '../admit/rules.ts';
import { parseRobots } from '../download/robots-file.ts';
import { guessPath, pathFor } from '../mirror/names.ts';
import { type AddressRow, originOf } from '../store/rows.ts';
import type { Store } from '../store/store.ts';

/** The rules that these settings would give the project. */
export function rulesOf(store: Store, settings: Settings): Promise<Rules> {
  const roots = store.addresses.roots();
  return new Rules().use(
    settings,
    roots.length > 0 ? roots : settings.startUrls.flatMap((typed) => startCandidates(typed)),
    store.meta.get('learned'),
  );
}

function robotsVerdict(store: Store, { obeyRobots }: Settings, url: Address): Trace['robots'] {
  if (!obeyRobots) return 'ignored';
  const origin = originOf(url);
  const body = store.robots.get(origin)?.body;
  if (body === undefined) return 'unknown';
  return parseRobots(origin, Buffer.from(body ?? '')).allows(withoutRoute(url)) ? 'allowed' : 'forbidden';
}

function scopeVerdict(rules: Rules, url: Address, row?: AddressRow): Trace['scope'] {
  const { settings } = rules;
  if (row?.source === 'start' || row?.override === 'include') return { admitted: true, reason: null, filter: null };
  const excluded = rules.whyNot({ use: 'page', source: 'link', depth: 0, hops: 0, ...row, url });
  if (excluded) return { admitted: false, reason: excluded.reason, filter: excluded.rule ?? null };
  // The size that a filter turned down is not kept, but the filter is.
  if (row?.reason === 'filter' && row.status !== null && settings.filters.includes(row.rule ?? '')) {
    return { admitted: false, reason: 'filter', filter: row.rule };
  }
  const known = { type: row?.type ?? undefined, bytes: row?.state === 'saved' ? row.bytes : undefined };
  const { admit = true, filter = null } = rules.filters.verdict(url, known) ?? {};
  return { admitted: admit, reason: admit ? null : 'filter', filter };
}

/** Everything that decides an address's fate under `settings`, and what became of it so far. */
export async function trace(store: Store, settings: Settings, url: Address): Promise<Trace> {
  const rules = await rulesOf(store, settings);
  // Rows are filed under the rules in force, whatever rules are being tried.
  const own = store.addresses.exact(store.ledger.appliedKeys().keyOf(url), url);
  const { key, rule, ignoredKeys } = rules.keys.explain(url);
  const leader = store.addresses.leader(key);
  // A folded address shares its leader's fate, unless it was left out on its own account.
  const row = own?.state === 'skipped' ? own : (leader ?? (own?.folded ? undefined : own));
  const end = row && (row.state === 'skipped' ? row : store.addresses.destination(row));
  const dropped = row ? undefined : store.sitemaps.whyDropped(url);
  const savedPath = row?.key === key && end?.state === 'saved' ? end.path : null;
  const isTwin = row?.state === 'twin';
  return {
    url,
    key,
    rule,
    ignoredKeys,
    path:
      savedPath ?? (end?.type ? pathFor(key, end.type, end.fileName ?? undefined) : guessPath(key, row?.use ?? 'page')),
    scope: scopeVerdict(rules, url, own ?? row),
    robots: robotsVerdict(store, settings, url),
    state: row?.state === 'twin' ? 'saved' : (row?.state ?? (dropped ? 'skipped' : 'unseen')),
    reason: end?.reason ?? dropped?.reason ?? null,
    declared: end?.declared ?? null,
    detected: end?.type ?? null,
    foldedInto: isTwin ? (end?.url ?? null) : row && row.url !== url ? row.url : null,
    redirectsTo: row?.state === 'redirected' ? (end?.url ?? null) : null,
    referrer: store.addresses.byId(own?.referrer ?? 0)?.url ?? dropped?.sitemap ?? null,
  };
}
