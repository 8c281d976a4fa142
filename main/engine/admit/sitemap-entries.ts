import type { SitemapReason } from '../../../app/reasons.ts';
import { sitemapMaySpeak } from '../../../app/rules/sitemap-scope.ts';
import { partsOf } from '../../../app/rules/spelling.ts';
import { toAddress } from '../../../app/rules/url-key.ts';
import type { SitemapEntry } from '../links/sitemap.ts';
import type { SitemapRow } from '../store/rows.ts';
import type { Admitting } from './admission.ts';

/** An entry that passes is an ordinary link, one step from the start. */
export const LISTED = { use: 'page', source: 'sitemap', referrer: null, depth: 1, hops: 0 } as const;
const DEEPEST_INDEX = 4;

/** Admits a sitemap's entry, or lists why it is dropped. Returns whether it is kept. */
export function takeEntry(
  { store, rules, admission }: Admitting,
  sitemap: SitemapRow,
  { loc, isSitemap }: SitemapEntry,
): boolean {
  const url = toAddress(loc, sitemap.url);
  const drop = (reason: SitemapReason): false => {
    const host = url ? partsOf(url).host : '';
    store.sitemaps.drop({ sitemap: sitemap.id, url: url ?? loc, host, isSitemap: isSitemap ? 1 : 0, reason });
    return false;
  };
  if (!url) return drop('not-an-address');
  if (!sitemapMaySpeak(sitemap.speaksFor, url, rules.settings)) {
    // An index that a site keeps on another host has its children there too. They speak for the site alone.
    const isBesideIndex = isSitemap && sitemapMaySpeak(sitemap.url, url, rules.settings);
    if (!isBesideIndex) return drop('foreign-host');
  }
  if (isSitemap && sitemap.level >= DEEPEST_INDEX) return drop('index-too-deep');
  if (isSitemap) store.sitemaps.add({ url, speaksFor: sitemap.speaksFor, source: 'index', level: sitemap.level + 1 });
  else admission.admit(url, LISTED);
  return true;
}

/** Admits the dropped entries that today's settings let through. */
export function readmitEntries(admitting: Admitting): void {
  const { sitemaps } = admitting.store;
  for (const drop of sitemaps.foreignDrops()) {
    const sitemap = sitemaps.byId(drop.sitemap);
    if (sitemap && takeEntry(admitting, sitemap, { loc: drop.url, isSitemap: drop.isSitemap === 1 }))
      sitemaps.undrop(drop);
  }
}
