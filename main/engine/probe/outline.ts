import type { SiteOutline } from '../../../app/api.ts';
import type { Settings } from '../../../app/project.ts';
import { typedFolderAbove } from '../../../app/rules/scope.ts';
import { sitemapMaySpeak } from '../../../app/rules/sitemap-scope.ts';
import { partsOf } from '../../../app/rules/spelling.ts';
import { toAddress } from '../../../app/rules/url-key.ts';
import { Rules } from '../admit/rules.ts';
import { LISTED } from '../admit/sitemap-entries.ts';
import { downloadSitemap, type Sitemap, sitemapsOf } from '../download/sitemaps.ts';
import type { SystemProxy } from '../fetch/proxy.ts';
import type { Secrets } from '../fetch/secrets.ts';
import { originOf } from '../store/rows.ts';
import { openProbe } from './probe.ts';
import { sectionsOf } from './sections.ts';

/** An outline is an estimate, so a huge site is only sampled. */
const MOST_SITEMAPS = 100;
const MOST_PAGES = 300_000;
const AT_ONCE = 4;

/** What the sitemaps say about the part of the site that the settings cover. */
export async function outlineSite(
  settings: Settings,
  secrets: Secrets,
  systemProxy?: SystemProxy,
): Promise<SiteOutline> {
  await using probe = await openProbe(settings, secrets, systemProxy);
  const { downloader, deadline, start } = probe;
  const landed = await downloader.download(start, ({ url }) => ({ url }));
  const root = typedFolderAbove(settings, start.url, landed.url) ?? landed.url;
  const rules = await new Rules().use(settings, [root]);
  const robots = settings.obeyRobots ? await downloader.robotsOf(originOf(root)) : undefined;
  const queue = (await sitemapsOf(downloader, settings, [root])).slice(0, MOST_SITEMAPS);
  const seen = new Set(queue.map(({ url }) => url));
  const places = new Map<string, string>();
  let listsAny = false;
  const wantsMore = (): boolean => places.size < MOST_PAGES && !deadline.aborted;

  const read = (sitemap: Sitemap) =>
    downloadSitemap(downloader, rules.filters, sitemap, (entries) => {
      for (const { loc, isSitemap } of entries) {
        const url = toAddress(loc, sitemap.url);
        if (!url || !sitemapMaySpeak(sitemap.speaksFor, url, settings)) continue;
        if (isSitemap) {
          if (!seen.has(url) && seen.add(url).size <= MOST_SITEMAPS) queue.push({ ...sitemap, url, source: 'index' });
          continue;
        }
        listsAny = true;
        if (rules.whyNot({ ...LISTED, url }) || (robots && 'allows' in robots && !robots.allows(url))) continue;
        const key = rules.keys.keyOf(url);
        const { host, path } = partsOf(key);
        places.set(key, host + path);
      }
      return wantsMore();
    });
  while (queue.length > 0 && wantsMore()) await Promise.all(queue.splice(0, AT_ONCE).map(read));
  return { pages: listsAny ? places.size : null, sections: sectionsOf([...places.values()]) };
}
