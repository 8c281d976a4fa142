import { type Address, toAddress } from './url-key.ts';

/** Covers every page, so it decides those that no other section does. */
export const EVERYTHING_ELSE = '/';

const SECTION = /^([+-])\s*(?:https?:\/\/)?([^/*?#\s]*)(\/[^?#]*)?$/i;
const ANY_HOST = 'any-host.invalid';

function parseSection(text: string): { isChosen: boolean; host: string; address: Address } | undefined {
  const [, sign, host = '', path = ''] = SECTION.exec(text.trim()) ?? [];
  const address = (host || path) && toAddress(`http://${host || ANY_HOST}${path.replace(/\/\*$/, '/')}`);
  return address ? { isChosen: sign === '+', host, address } : undefined;
}

export const sectionProblem = (text: string): string | undefined =>
  parseSection(text) ? undefined : 'a section is + or - and a path with no query, as in -/blog/ or +example.com/docs/';

/**
 * Makes the test of whether a page lies in a chosen section. The deepest section that holds it decides.
 * `placeOf` gives an address as `host/path`, spelled so that equal places compare equal.
 */
export function sectionTest(
  sections: readonly string[],
  placeOf: (address: Address) => string,
): (address: Address) => boolean {
  const chosen = new Map<string, boolean>();
  for (const { isChosen, host, address } of sections.flatMap((text) => parseSection(text) ?? [])) {
    // `/blog` is how people link to `/blog/`.
    chosen.set(
      placeOf(address)
        .slice(host ? 0 : ANY_HOST.length)
        .replace(/\/$/, ''),
      isChosen,
    );
  }
  if (chosen.size === 0) return () => true;
  return (address) => {
    const place = placeOf(address);
    const pathStart = place.indexOf('/');
    for (let end = place.length; end >= pathStart; end = place.lastIndexOf('/', end - 1)) {
      const isChosen = chosen.get(place.slice(0, end)) ?? chosen.get(place.slice(pathStart, end));
      if (isChosen !== undefined) return isChosen;
    }
    return true;
  };
}
