import { startCandidates } from '../../../app/addresses.ts';
import type { SiteOutline } from '../../../app/api.ts';
import type { Settings } from '../../../app/project.ts';
import { makeScope, scopeReady, typedFolderAbove } from '../../../app/rules/scope.ts';
import { sitemapMaySpeak } from '../../../app/rules/sitemap-scope.ts';
import { partsOf } from '../../../app/rules/spelling.ts';
import { type Address, keyMaker, toAddress } from '../../../app/rules/url-key.ts';
import { BodyError, type Reply } from '../fetch/client.ts';
import type { SystemProxy } from '../fetch/proxy.ts';
import type { Secrets } from '../fetch/secrets.ts';
import { readSitemap } from '../links/sitemap.ts';
import { sectionsOf } from './sections.ts';
import { Visit } from './visit.ts';

/** An outline is an estimate, so a huge site is only sampled. */
const MOST_SITEMAPS = 100;
const MOST_PAGES = 300_000;
const AT_ONCE = 4;

interface Source {
  url: Address;
  speaksFor: Address;
  typed?: boolean;
}

async function* chunksOf(reply: Reply): AsyncGenerator<Buffer> {
  for (let chunk = await reply.read(); chunk; chunk = await reply.read()) yield chunk;
}

/** Reads `sources`, and the sitemaps they name, until `onPage` returns false or time runs out. */
async function readSitemaps(
  visit: Visit,
  sources: Source[],
  settings: Settings,
  onPage: (page: Address) => boolean,
): Promise<void> {
  const queue = [...sources];
  const seen = new Set(queue.map(({ url }) => url));
  let wantsMore = true;

  async function readOne({ url, speaksFor, typed }: Source): Promise<void> {
    const opened = await visit.open(url, typed);
    if ('failure' in opened) return;
    try {
      for await (const batch of readSitemap(chunksOf(opened.reply))) {
        for (const { loc, isSitemap } of batch) {
          const entry = toAddress(loc, opened.url);
          if (!entry || !sitemapMaySpeak(speaksFor, entry, settings)) continue;
          if (!isSitemap) wantsMore &&= onPage(entry);
          else if (!seen.has(entry) && seen.size < MOST_SITEMAPS) {
            seen.add(entry);
            queue.push({ url: entry, speaksFor });
          }
        }
        if (!wantsMore || visit.outOfTime) return;
      }
    } catch (error) {
      if (!(error instanceof BodyError)) throw error;
    } finally {
      opened.reply.cancel();
    }
  }

  while (queue.length > 0 && wantsMore && !visit.outOfTime) await Promise.all(queue.splice(0, AT_ONCE).map(readOne));
}

/** What the sitemaps say about the part of the site that the settings cover. */
export async function outlineSite(
  settings: Settings,
  secrets: Secrets,
  systemProxy?: SystemProxy,
): Promise<SiteOutline> {
  const visit = new Visit(settings, secrets, systemProxy);
  try {
    const start = await visit.openTyped(settings.startUrls[0] ?? '');
    if ('reply' in start) start.reply.cancel();
    const [typed = start.url] = startCandidates(settings.startUrls[0] ?? '');
    const root = typedFolderAbove(settings, typed, start.url) ?? start.url;
    const [robots] = await Promise.all([visit.robots(root), scopeReady(settings)]);
    const known = robots === 'unreachable' ? undefined : robots;

    const named = known?.sitemaps.length ? known.sitemaps : ['/sitemap.xml'];
    const addresses = (texts: string[]): Address[] => texts.flatMap((text) => toAddress(text, root) ?? []);
    const sources: Source[] = [
      ...addresses(settings.sitemapUrls).map((url) => ({ url, speaksFor: url, typed: true })),
      ...addresses(settings.readSitemaps ? named : []).map((url) => ({ url, speaksFor: root })),
    ];

    const scope = makeScope(settings, [root]);
    const { keyOf } = keyMaker(settings);
    const places = new Map<string, string>();
    let listsAny = false;
    await readSitemaps(visit, sources.slice(0, MOST_SITEMAPS), settings, (page) => {
      listsAny = true;
      if (scope.judge(page, 'page', 0) || (settings.obeyRobots && known?.allows(page) === false)) return true;
      const key = keyOf(page);
      const { host, path } = partsOf(key);
      return places.set(key, host + path).size < MOST_PAGES;
    });
    return { pages: listsAny ? places.size : null, sections: sectionsOf([...places.values()]) };
  } finally {
    await visit.close();
  }
}
