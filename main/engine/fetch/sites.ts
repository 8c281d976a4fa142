import { startCandidates } from '../../../app/addresses.ts';
import type { Settings } from '../../../app/project.ts';
import { parseHost, withoutPort, withoutWww, wwwTwin } from '../../../app/rules/hosts.ts';
import type { StoredCookie } from './secrets.ts';

export const bareHost = (url: string): string => new URL(url).hostname.replace(/^\[|\]$/g, '');

export const isWithin = (host: string, domain: string): boolean => `.${host}`.endsWith(`.${domain}`);

/** The origins whose secrets `origin` gets: itself, its `www.` twin and, for https, their less protected http sides. */
export function sameSiteOrigins(origin: string): string[] {
  const [scheme, host = ''] = origin.split('://');
  const twins = [host, wwwTwin(host)];
  return (scheme === 'https' ? ['https', 'http'] : ['http']).flatMap((from) => twins.map((to) => `${from}://${to}`));
}

/** The hosts that the user has named as part of the copy, with their `www.` twins. */
export function copiedHosts({ startUrls, sitemapUrls, allowedHosts, hostAliases, filters }: Settings): Set<string> {
  const named = [
    ...allowedHosts,
    ...hostAliases.flatMap((alias) => alias.split(/[=,]/)),
    ...filters.flatMap((filter) => /^\+(?:[\w*]+:\/\/)?([\w.:-]+)(?:\/|\*?$)/.exec(filter)?.[1] ?? []),
  ].flatMap((text) => parseHost(text.trim()) ?? []);
  const hosts = [
    ...[...startUrls, ...sitemapUrls].flatMap(startCandidates).map(bareHost),
    ...named.map((host) => withoutPort(host).replace(/^\[|\]$/g, '')),
  ];
  return new Set(hosts.flatMap((host) => [host, wwwTwin(host)]));
}

/** Of a whole browser's cookies, those of the sites being copied. */
export async function cookiesOfCopy(cookies: StoredCookie[], settings: Settings): Promise<StoredCookie[]> {
  const hosts = copiedHosts(settings);
  const parents = new Set(
    hosts.values().flatMap((host) => host.split('.').map((_, at, all) => all.slice(at).join('.'))),
  );
  const suffixes = settings.scope === 'domain' ? await import('tldts') : undefined;
  const domainOf = (host: string): string =>
    suffixes?.getDomain(host, { allowPrivateDomains: true }) ?? withoutWww(host);
  const domains = new Set(hosts.values().map(domainOf));
  return cookies.filter(({ domain, hostOnly }) => domains.has(domainOf(domain)) || (!hostOnly && parents.has(domain)));
}
