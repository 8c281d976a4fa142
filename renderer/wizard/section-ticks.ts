import type { SiteSection } from '../../app/api.ts';
import { EVERYTHING_ELSE } from '../../app/rules/sections.ts';

export const NO_SECTIONS = [`-${EVERYTHING_ELSE}`];

const entry = (prefix: string, isTicked: boolean): string => `${isTicked ? '+' : '-'}${prefix}`;

/** The `sections` setting as ticks on a tree. Each change gives the setting anew, as short as it can be. */
export function sectionTicks(tree: SiteSection[], setting: string[]) {
  const given = new Map(setting.map((text) => [text.slice(1), text.startsWith('+')]));
  const restIsTicked = given.get(EVERYTHING_ELSE) ?? true;
  const ticks = new Map<SiteSection, { isTicked: boolean; pages: number }>();

  function countTicked(sections: SiteSection[], pages: number, isInherited: boolean): number {
    let ticked = isInherited ? pages : 0;
    for (const section of sections) {
      const isTicked = given.get(section.prefix) ?? isInherited;
      const inside = countTicked(section.sections, section.pages, isTicked);
      ticks.set(section, { isTicked, pages: inside });
      ticked += inside - (isInherited ? section.pages : 0);
    }
    return ticked;
  }
  const treePages = tree.reduce((sum, { pages }) => sum + pages, 0);
  const tickedInTree = countTicked(tree, treePages, restIsTicked);

  function settingWith(rest: boolean, changed: (section: SiteSection) => boolean | undefined): string[] {
    const entries = (sections: SiteSection[], isInherited: boolean): string[] =>
      sections.flatMap((section) => {
        const whole = changed(section);
        const isTicked = whole ?? ticks.get(section)?.isTicked ?? isInherited;
        const own = isTicked === isInherited ? [] : [entry(section.prefix, isTicked)];
        return whole === undefined ? [...own, ...entries(section.sections, isTicked)] : own;
      });
    return [...(rest ? [] : NO_SECTIONS), ...entries(tree, rest)];
  }

  return {
    restIsTicked,
    /** How many of a site's `pages` are ticked. */
    pagesOf: (pages: number): number => tickedInTree + (restIsTicked ? pages - treePages : 0),
    stateOf(sections: SiteSection[]): 'all' | 'some' | 'none' {
      if (sections.every((section) => ticks.get(section)?.pages === section.pages)) return 'all';
      return sections.some((section) => ticks.get(section)?.pages) ? 'some' : 'none';
    },
    with(sections: SiteSection[], isTicked: boolean): string[] {
      const changed = new Set(sections);
      return settingWith(restIsTicked, (section) => (changed.has(section) ? isTicked : undefined));
    },
    withRest: (isTicked: boolean): string[] => settingWith(isTicked, () => undefined),
    only: (sections: SiteSection[]): string[] => [...NO_SECTIONS, ...sections.map(({ prefix }) => entry(prefix, true))],
  };
}

export type SectionTicks = ReturnType<typeof sectionTicks>;
