import type { Settings } from '../project.ts';
import { hostFolder, parseHost } from './hosts.ts';
import { partsOf } from './spelling.ts';
import type { Address } from './url-key.ts';

type SitemapSettings = Pick<Settings, 'strictSitemaps' | 'hostAliases' | 'allowedHosts'>;

interface Sites {
  siteOf(host: string): string;
  allowed: Set<string>;
}

/** The question is asked for each of 50,000 entries, so settings are digested once. */
const digested = new WeakMap<SitemapSettings, Sites>();

function sitesOf(settings: SitemapSettings): Sites {
  let sites = digested.get(settings);
  if (!sites) {
    const siteOf = hostFolder(settings.hostAliases, true);
    sites = { siteOf, allowed: new Set(settings.allowedHosts.map((host) => siteOf(parseHost(host) ?? host))) };
    digested.set(settings, sites);
  }
  return sites;
}

/** Whether a sitemap of the site at `speaksFor` may list `entry`. Scheme, `www.` and folder do not matter. */
export function sitemapMaySpeak(speaksFor: Address, entry: Address, settings: SitemapSettings): boolean {
  if (!settings.strictSitemaps) return true;
  const { siteOf, allowed } = sitesOf(settings);
  const site = siteOf(partsOf(entry).host);
  return site === siteOf(partsOf(speaksFor).host) || allowed.has(site);
}

/** Whether a site's own lists of its pages are read. They do not say how many links from the start a page lies. */
export const readsSiteLists = ({ readSitemaps, scope, depth }: Settings): boolean =>
  readSitemaps && scope !== 'page' && depth === null;
