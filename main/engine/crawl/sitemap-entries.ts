import type { SitemapReason } from '../../../app/reasons.ts';
import { sitemapMaySpeak } from '../../../app/rules/sitemap-scope.ts';
import { partsOf } from '../../../app/rules/spelling.ts';
import { toAddress } from '../../../app/rules/url-key.ts';
import type { Flag, SitemapRow } from '../store/rows.ts';
import type { Store } from '../store/store.ts';
import type { Workspace } from '../workspace.ts';

/** An entry that passes is an ordinary link, one step from the start. */
export const LISTED = { use: 'page', source: 'sitemap', referrer: null, depth: 1, hops: 0 } as const;
const DEEPEST_INDEX = 4;

export function addSitemap(
  store: Store,
  { url, speaksFor, source, level }: Pick<SitemapRow, 'url' | 'speaksFor' | 'source' | 'level'>,
): void {
  store.run(
    'INSERT OR IGNORE INTO sitemaps (url, speaksFor, source, level) VALUES (?, ?, ?, ?)',
    url,
    speaksFor,
    source,
    level,
  );
}

/** Admits a sitemap's entry, or lists why it is dropped. Returns whether it is kept. */
export function takeEntry(
  workspace: Workspace,
  sitemap: SitemapRow,
  { loc, isSitemap }: { loc: string; isSitemap: boolean },
): boolean {
  const { store, settings, admission } = workspace;
  const url = toAddress(loc, sitemap.url);
  const drop = (reason: SitemapReason): false => {
    const sql = 'INSERT OR IGNORE INTO sitemap_drops (sitemap, url, host, isSitemap, reason) VALUES (?, ?, ?, ?, ?)';
    store.run(sql, sitemap.id, url ?? loc, url ? partsOf(url).host : '', isSitemap ? 1 : 0, reason);
    return false;
  };
  if (!url) return drop('not-an-address');
  if (!sitemapMaySpeak(sitemap.speaksFor, url, settings)) {
    // An index that a site keeps on another host has its children there too. They speak for the site alone.
    const isBesideIndex = isSitemap && sitemapMaySpeak(sitemap.url, url, settings);
    if (!isBesideIndex) return drop('foreign-host');
  }
  if (isSitemap && sitemap.level >= DEEPEST_INDEX) return drop('index-too-deep');
  if (isSitemap) addSitemap(store, { url, speaksFor: sitemap.speaksFor, source: 'index', level: sitemap.level + 1 });
  else admission.admit(url, LISTED);
  return true;
}

/** Admits the dropped entries that today's settings let through. */
export function readmitEntries(workspace: Workspace): void {
  const { store } = workspace;
  type Drop = { id: number; sitemap: number; url: string; isSitemap: Flag };
  for (const drop of store.walk<Drop>("SELECT * FROM sitemap_drops WHERE reason = 'foreign-host'")) {
    const sitemap = store.get<SitemapRow>('SELECT * FROM sitemaps WHERE id = ?', drop.sitemap);
    if (!sitemap || !takeEntry(workspace, sitemap, { loc: drop.url, isSitemap: drop.isSitemap === 1 })) continue;
    store.run('DELETE FROM sitemap_drops WHERE id = ?', drop.id);
    store.run('UPDATE sitemaps SET kept = kept + 1 WHERE id = ?', sitemap.id);
  }
}
