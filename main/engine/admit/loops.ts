import type { Address } from '../../../app/rules/url-key.ts';

const MOST_OF_ONE_NAME = 5;
/** Dates, versions and sharded ids repeat numbers freely. */
const MOST_OF_ONE_NUMBER = 7;
const MOST_OF_ONE_FIELD = 3;
/** An address that was escaped again each time it went round a loop. */
const PILED_ESCAPES = /(?:amp(?:;|%3B)){4}|%(?:25){4}/i;

const isNumber = (segment: string): boolean => /^\d+$/.test(segment);

function occurrences(parts: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const part of parts) counts.set(part, (counts.get(part) ?? 0) + 1);
  return counts;
}

/** Whether some stretch of the path goes round the same few names more than twice, in any order. */
function circles(segments: string[]): boolean {
  for (let start = 0; start < segments.length; start++) {
    const names = new Set<string>();
    let hasWord = false;
    for (const [index, segment] of segments.slice(start, start + 25).entries()) {
      names.add(segment);
      hasWord ||= !isNumber(segment);
      if (hasWord && index + 1 > Math.max(2 * names.size, 3)) return true;
    }
  }
  return false;
}

function pathRepeats(path: string): boolean {
  const segments = path.split('/').filter(Boolean);
  if (segments.length < 4) return false;
  const counts = occurrences(segments);
  if (segments.length - counts.size < 3) return false;
  for (const [segment, count] of counts) {
    if (count > (isNumber(segment) ? MOST_OF_ONE_NUMBER : MOST_OF_ONE_NAME)) return true;
  }
  return circles(segments);
}

function queryRepeats(query: string): boolean {
  // Lists such as `n[]=0&n[]=0` repeat a field on purpose.
  const fields = query.split('&').filter((field) => field && !/\[\]|%5B%5D/i.test(field));
  return [...occurrences(fields).values()].some((count) => count > MOST_OF_ONE_FIELD);
}

/** Whether a page's address has the shape that a relative link gives when it is followed in a circle. */
export function repeatsItself(address: Address): boolean {
  const pathStart = address.indexOf('/', 8);
  const queryStart = address.indexOf('?');
  if (PILED_ESCAPES.test(address)) return true;
  if (queryStart < 0) return pathRepeats(address.slice(pathStart));
  return pathRepeats(address.slice(pathStart, queryStart)) || queryRepeats(address.slice(queryStart + 1));
}
