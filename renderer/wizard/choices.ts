import type { SiteOutline } from '../../app/api.ts';
import type { Settings } from '../../app/project.ts';
import { makeFilters } from '../../app/rules/filters.ts';
import { globLiteral } from '../../app/rules/glob.ts';
import { makeScope } from '../../app/rules/scope.ts';
import type { Address } from '../../app/rules/url-key.ts';

const application = (...subtypes: string[]): string[] => subtypes.map((subtype) => `application/${subtype}`);

const KINDS = {
  Videos: ['video/*'],
  Audio: ['audio/*'],
  'PDF and Office files': application('pdf', 'msword', 'vnd.ms-excel', 'vnd.ms-powerpoint', 'vnd.*document.*'),
  Archives: application('zip', 'gzip', 'x-tar', 'x-bzip2', 'x-xz', '*-compressed', 'vnd.rar'),
};

/** Kinds of file to leave out, each as filters on the detected type. */
export const FILE_KINDS = Object.entries(KINDS).map(([label, types]) => ({
  label,
  filters: types.map((type) => `-mime:${type}`),
}));

export interface SectionChoice {
  prefix: string;
  pages: number;
  ticked: boolean;
  /** The filters with this section's tick turned over. */
  toggled: string[];
}

/** A tick that differs from what the scope would do is a filter, which the Rules screen then shows. */
export function sectionChoices({ sections }: SiteOutline, settings: Settings, roots: Address[]): SectionChoice[] {
  // A sitemap's sections are on the site itself, so subdomains add nothing.
  const scope = makeScope({ ...settings, scope: settings.scope === 'domain' ? 'site' : settings.scope }, roots);
  const filters = makeFilters(settings.filters, settings.foldUrls);
  return sections.map(({ prefix, pages }) => {
    const address = `${roots[0]?.split(':')[0]}://${prefix}` as Address;
    const pattern = `${globLiteral(prefix)}*`;
    const inScope = scope.contains(address);
    const ticked = filters.verdict(address)?.admit ?? inScope;
    const others = settings.filters.filter((filter) => filter.slice(1) !== pattern);
    // It goes first, so that the kinds of file that are left out win over it.
    const toggled = ticked === inScope ? [`${ticked ? '-' : '+'}${pattern}`, ...others] : others;
    return { prefix, pages, ticked, toggled };
  });
}
