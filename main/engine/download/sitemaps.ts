import type { Settings } from '../../../app/project.ts';
import type { Failure } from '../../../app/reasons.ts';
import type { Filters } from '../../../app/rules/filters.ts';
import { readsSiteLists } from '../../../app/rules/sitemap-scope.ts';
import { type Address, toAddress } from '../../../app/rules/url-key.ts';
import { readSitemap, type SitemapEntry } from '../links/sitemap.ts';
import { originOf, type SitemapRow } from '../store/rows.ts';
import { type Download, type Downloader, hasFailed } from './downloader.ts';
import { chunksOf } from './response.ts';

export type Sitemap = Pick<SitemapRow, 'url' | 'speaksFor' | 'source'>;

/** The sitemaps that the user named, and those that each site names or is likely to have. */
export async function sitemapsOf(
  downloader: Downloader,
  settings: Settings,
  roots: readonly Address[],
): Promise<Sitemap[]> {
  const addresses = (texts: string[], base?: string): Address[] => texts.flatMap((text) => toAddress(text, base) ?? []);
  const found = addresses(settings.sitemapUrls, roots[0]).map(
    (url): Sitemap => ({ url, speaksFor: url, source: 'user' }),
  );
  for (const origin of readsSiteLists(settings) ? new Set(roots.map(originOf)) : []) {
    const robots = await downloader.robotsOf(origin);
    const speaksFor = `${origin}/` as Address;
    const listed = addresses('sitemaps' in robots ? robots.sitemaps : [], speaksFor);
    for (const url of listed) found.push({ url, speaksFor, source: 'robots' });
    if (listed.length === 0) found.push({ url: `${origin}/sitemap.xml` as Address, speaksFor, source: 'guess' });
  }
  return found;
}

/** Hands a sitemap's entries to `take` for as long as it says true. A retry starts again with the first batch. */
export async function downloadSitemap(
  downloader: Downloader,
  filters: Filters,
  { url, source }: Sitemap,
  take: (entries: SitemapEntry[], isFirst: boolean) => Promise<boolean> | boolean,
): Promise<Failure | undefined> {
  // A sitemap that robots.txt itself names is meant to be read.
  const request: Download = {
    url,
    start: source === 'user',
    ignoresRobots: source === 'robots' ? 'here' : undefined,
    follows: (to) => filters.verdict(to)?.admit !== false,
  };
  const result = await downloader.download(request, async (response): Promise<Failure | undefined> => {
    if (response.location) return { reason: 'filter' };
    const batches = readSitemap(chunksOf(response));
    for (let isFirst = true; ; isFirst = false) {
      const batch = await batches.next();
      if (batch.done) return batch.value;
      if (!(await take(batch.value, isFirst))) return { reason: 'stopped' };
    }
  });
  return hasFailed(result) ? result.failure : result;
}
