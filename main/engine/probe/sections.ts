import type { SiteSection } from '../../../app/api.ts';

/** What a person can pick from, and the window can be sent. Pages beyond it go with the section above them. */
const MOST_SECTIONS = 5000;
const LONGEST_PREFIX = 500;

/** The places below `parent` by their next step, largest group first. `/blog` and `/blog/` are one step. */
function groupsBelow(parent: string, places: string[]): [prefix: string, places: string[]][] {
  const groups = Map.groupBy(
    places.filter((place) => place.length > parent.length),
    (place) => place.slice(parent.length).split('/', 1)[0],
  );
  groups.delete('');
  return [...groups]
    .map(([step, inside]): [string, string[]] => {
      const isFolder = inside.some((place) => place.length > `${parent}${step}`.length);
      return [`${parent}${step}${isFolder ? '/' : ''}`, inside];
    })
    .sort(([, a], [, b]) => b.length - a.length);
}

/** The tree of folders and pages that `host/path` places form, from where they first part. */
export function sectionsOf(places: string[]): SiteSection[] {
  const top: SiteSection = { prefix: '', pages: places.length, sections: [] };
  // Level by level, so that what is cut off is the deepest.
  const queue = [{ section: top, places }];
  for (const { section, places } of queue) {
    let groups = places.length > 1 || section === top ? groupsBelow(section.prefix, places) : [];
    // A folder that is the only one, such as the host or `/2024/`, is nothing to choose.
    while (groups.length === 1 && groups[0] && groups[0][0].length < LONGEST_PREFIX) {
      const inner = groupsBelow(...groups[0]);
      if (inner.length === 0) break;
      groups = inner;
    }
    for (const [prefix, inside] of groups.slice(0, MOST_SECTIONS + 1 - queue.length)) {
      const part = { prefix, pages: inside.length, sections: [] };
      section.sections.push(part);
      queue.push({ section: part, places: inside });
    }
    if (queue.length > MOST_SECTIONS) break;
  }
  return top.sections;
}
