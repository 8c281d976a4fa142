import { ROUTE_KEY } from '../../../app/hash-routes.ts';
import type { HostKeys, LedgerRows, SitemapOverview } from '../../../app/ledger.ts';
import { fieldName, partsOf, percentDecoded } from '../../../app/rules/spelling.ts';
import { keyInRule } from '../../../app/rules/strip-query.ts';
import type { Store } from '../store/store.ts';

const SHOWN_HOSTS = 200;
const SHOWN_KEYS = 100;
/** Cache busters such as `?8f3a1c` make a new key each time. */
const COUNTED_KEYS = 2000;

/** A guessed `/sitemap.xml` is not worth a line until it turns out to be one. */
const IS_LISTED = "(source <> 'guess' OR kept > 0 OR done)";

export function sitemapOverview(store: Store): SitemapOverview {
  return {
    sitemaps: store.all(`
      SELECT url, kept, (SELECT count(*) FROM sitemap_drops WHERE sitemap = sitemaps.id) AS dropped, reason, detail
      FROM sitemaps WHERE ${IS_LISTED} ORDER BY id`),
    droppedByHost: store.all(`
      SELECT host, count(*) AS count FROM sitemap_drops WHERE reason = 'foreign-host'
      GROUP BY host ORDER BY count DESC, host LIMIT ${SHOWN_HOSTS}`),
  };
}

/** The sitemaps that failed or hit a limit, each as an entry of itself. */
export function sitemapFaults(store: Store): (LedgerRows['sitemap'] & { detail: string | null })[] {
  const rows = store.all<LedgerRows['sitemap'] & { detail: string | null }>(
    `SELECT id, url, url AS sitemap, reason, detail FROM sitemaps WHERE reason IS NOT NULL AND ${IS_LISTED} ORDER BY id`,
  );
  return rows.map((row) => ({ ...row, host: partsOf(row.url).host }));
}

const byCount = (a: { count: number }, b: { count: number }): number => b.count - a.count;

/** The commonest query keys of the hosts with the most queries, spelt as a rule needs them. */
export function queryKeys(store: Store): HostKeys[] {
  const hosts = new Map<string, { count: number; keys: Map<string, number> }>();
  for (const { url } of store.iterate<{ url: string }>("SELECT url FROM addresses WHERE instr(url, '?')")) {
    const { host, query } = partsOf(url);
    const seen = hosts.get(host) ?? { count: 0, keys: new Map<string, number>() };
    hosts.set(host, seen);
    seen.count++;
    for (const key of new Set(query.split('&').map((field) => percentDecoded(fieldName(field))))) {
      const count = seen.keys.get(key) ?? 0;
      if (key !== '' && key !== ROUTE_KEY && (count > 0 || seen.keys.size < COUNTED_KEYS))
        seen.keys.set(key, count + 1);
    }
  }
  return [...hosts]
    .filter(([, { keys }]) => keys.size > 0)
    .sort(([, a], [, b]) => byCount(a, b))
    .slice(0, SHOWN_HOSTS)
    .map(([host, { keys }]) => ({
      host,
      keys: Array.from(keys, ([key, count]) => ({ key: keyInRule(key), count }))
        .sort(byCount)
        .slice(0, SHOWN_KEYS),
    }));
}
