import type { SiteOutline } from '../../app/api.ts';
import { globLiteral } from '../../app/rules/glob.ts';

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

/** An unticked section is a filter, which the Rules screen then shows. */
export function sectionChoices({ sections }: SiteOutline, filters: string[]): SectionChoice[] {
  return sections.map(({ prefix, pages }) => {
    const filter = `-${globLiteral(prefix)}*`;
    const ticked = !filters.includes(filter);
    const toggled = ticked ? [...filters, filter] : filters.filter((other) => other !== filter);
    return { prefix, pages, ticked, toggled };
  });
}
