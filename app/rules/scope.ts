import type { LinkUse } from '../link-use.ts';
import type { Settings } from '../project.ts';
import { makeFilters, type Verdict } from './filters.ts';
import { hostFolder, parseHost, withoutPort, wwwTwin } from './hosts.ts';
import { sectionTest } from './sections.ts';
import { partsOf, respell, withSingleSlashes } from './spelling.ts';
import { type Address, type KeySettings, keyMaker } from './url-key.ts';

/** With those that make keys, the settings that decide which links are followed. */
export const SCOPE_SETTINGS = ['scope', 'sections', 'filters', 'depth', 'allowedHosts'] as const;

export type ScopeSettings = KeySettings & Pick<Settings, (typeof SCOPE_SETTINGS)[number]>;

export interface Exclusion {
  reason: 'out-of-scope' | 'filter' | 'depth';
  /** The filter that left it out. */
  rule?: string;
}

export interface Scope {
  /** Whether a page lies in the chosen part of the site or on an allowed host, sections and filters aside. */
  contains(address: Address): boolean;
  /** Why a link is not followed, if it is not. */
  judge(address: Address, use: LinkUse, depth: number): Exclusion | undefined;
}

let publicSuffixes: typeof import('tldts') | undefined;

/** Await this before `makeScope`. Only `domain` needs the public suffix list, which is slow to load. */
export async function scopeReady({ scope }: Pick<Settings, 'scope'>): Promise<void> {
  if (scope === 'domain') publicSuffixes ??= await import('tldts');
}

function domainOf(host: string): string {
  if (!publicSuffixes) throw new Error('scopeReady() must be awaited before a domain scope is made');
  const name = withoutPort(host);
  // Private suffixes count: two sites under github.io have different owners.
  return publicSuffixes.getDomain(name, { allowPrivateDomains: true, validateHostname: false }) ?? name;
}

type Test = (address: Address) => boolean;

function sharingWith(roots: readonly Address[], traitOf: (address: Address) => string): Test {
  const traits = new Set(roots.map(traitOf));
  return (address) => traits.has(traitOf(address));
}

function belowFolders(roots: readonly Address[], placeOf: (address: Address) => string): Test {
  const folders = new Set(roots.map(placeOf).map((place) => place.slice(0, place.lastIndexOf('/'))));
  return (address) => {
    const place = placeOf(address);
    for (let end = place.indexOf('/'); end >= 0; end = place.indexOf('/', end + 1)) {
      if (folders.has(place.slice(0, end))) return true;
    }
    // `/docs` is how people link to `/docs/`.
    return folders.has(place);
  };
}

/** The section, when a typed folder leads deeper into itself: a site whose `/` leads to `/en/home/` is meant whole. */
export function typedFolderAbove(
  { scope }: Pick<Settings, 'scope'>,
  typed: Address,
  landed: Address,
): Address | undefined {
  if (scope !== 'section' || typed === landed) return undefined;
  const [from, to] = [new URL(typed), new URL(landed)];
  const folder = from.pathname.replace(/\/?$/, '/');
  const isSameHost = from.host === to.host || wwwTwin(from.host) === to.host;
  return isSameHost && !from.search && to.pathname.startsWith(folder) ? ((to.origin + folder) as Address) : undefined;
}

/** `roots` are the start addresses, after their own redirects. */
export function makeScope(settings: ScopeSettings, roots: readonly Address[]): Scope {
  const filters = makeFilters(settings.filters, settings.foldUrls);
  const foldHost = hostFolder(settings.hostAliases, settings.foldUrls);
  const hostOf = (address: Address): string => foldHost(partsOf(address).host);
  const allowedHosts = new Set(settings.allowedHosts.map((host) => foldHost(parseHost(host) ?? host)));

  function placeOf(address: Address): string {
    const { host, path } = partsOf(address);
    return foldHost(host) + respell(settings.foldUrls ? withSingleSlashes(path) : path);
  }

  const tests: Record<Settings['scope'], () => Test> = {
    page: () => sharingWith(roots, keyMaker(settings).keyOf),
    section: () => belowFolders(roots, placeOf),
    site: () => sharingWith(roots, hostOf),
    domain: () => sharingWith(roots, (address) => domainOf(hostOf(address))),
  };
  const isNearRoots = tests[settings.scope]();
  const contains: Test = (address) => isNearRoots(address) || allowedHosts.has(hostOf(address));
  const isInSections = sectionTest(settings.sections, placeOf);
  const isChosen: Test = (address) =>
    (isNearRoots(address) && isInSections(address)) || allowedHosts.has(hostOf(address));

  function verdictOn(address: Address): Verdict | undefined {
    const verdict = filters.verdict(address);
    if (verdict || settings.hostAliases.length === 0) return verdict;
    return filters.verdict(address.replace(`//${partsOf(address).host}`, () => `//${hostOf(address)}`) as Address);
  }

  return {
    contains,
    judge(address, use, depth) {
      const verdict = verdictOn(address);
      if (verdict && !verdict.admit) return { reason: 'filter', rule: verdict.filter };
      if (use !== 'page') return undefined;
      if (!verdict && !isChosen(address)) return { reason: 'out-of-scope' };
      return settings.depth !== null && depth > settings.depth ? { reason: 'depth' } : undefined;
    },
  };
}
