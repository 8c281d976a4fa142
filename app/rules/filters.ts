import { type Glob, globSubject, matchesGlob, parseGlob } from './glob.ts';
import { SCHEME, wwwTwin } from './hosts.ts';
import { partsOf, withSingleSlashes } from './spelling.ts';
import { canonicalType } from './type-names.ts';
import type { Address } from './url-key.ts';

export interface Verdict {
  admit: boolean;
  filter: string;
}

export interface Filters {
  /** The last filter that matches. Filters on type and size speak only once those are `known`. */
  verdict(address: Address, known?: { type?: string; bytes?: number }): Verdict | undefined;
  /** Whether any filter looks at the type or the size. */
  needsResponse: boolean;
}

interface Filter extends Verdict {
  glob: Glob;
  onType: boolean;
  /** Shown the scheme only if it speaks of one, or slashes meant for the path would match those in `://`. */
  seesScheme: boolean;
  /** It spells out a host, and so means its `www.` twin too. `*.example.com` does not mean `example.com`. */
  namesHost: boolean;
}

function parseFilter(text: string): Filter | string {
  const filter = text.trim();
  if (!/^[+-]/.test(filter)) return `a filter starts with + to include or - to leave out, as in -${filter || '*.zip'}`;
  if (/^--[a-z-]+$/.test(filter)) return `"${filter}" is an option; a filter is missing before it`;
  const body = filter.slice(1).trim();
  const onType = /^mime:/i.test(body);
  let pattern = onType ? canonicalType(body.slice('mime:'.length)) : body;
  if (pattern === '') return `"${filter}" needs a pattern, as in ${filter}${onType ? 'video/*' : '*.zip'}`;
  if (/\s[+-]\S*\*/.test(pattern)) return `"${filter}" holds several filters; give each on its own`;
  if (pattern.startsWith('/')) return `a pattern starts with the host; for any host write ${filter[0]}*${pattern}`;
  const schemeless = pattern.replace(SCHEME, '');
  if (!onType && !/[*/]/.test(schemeless)) pattern += '/*';
  const glob = parseGlob(pattern);
  if (typeof glob === 'string') return glob;
  return {
    admit: filter.startsWith('+'),
    filter,
    glob,
    onType,
    seesScheme: /^http|:|\/\//i.test(pattern),
    namesHost: !schemeless.startsWith('*'),
  };
}

export function filterProblem(text: string): string | undefined {
  const parsed = parseFilter(text);
  return typeof parsed === 'string' ? parsed : undefined;
}

function addressMatcher(address: Address, fold: boolean): (filter: Filter) => boolean {
  const { scheme, host, path, query } = partsOf(address);
  const name = globSubject(host);
  const rest = globSubject(query ? `${path}?${query}` : path);
  const subjects = [name + rest];
  if (fold && path.includes('//')) subjects.push(name + withSingleSlashes(rest));
  return ({ glob, seesScheme, namesHost }) => {
    const matches = (subject: string): boolean =>
      matchesGlob(glob, subject) || (seesScheme && matchesGlob(glob, `${scheme}://${subject}`));
    return subjects.some((subject) => matches(subject) || (fold && namesHost && matches(wwwTwin(subject))));
  };
}

export function makeFilters(texts: readonly string[], foldUrls = true): Filters {
  const lastFirst = texts
    .map(parseFilter)
    .filter((parsed) => typeof parsed !== 'string')
    .reverse();
  return {
    needsResponse: lastFirst.some(({ onType, glob }) => onType || glob.size !== undefined),
    verdict(address, { type, bytes } = {}) {
      if (lastFirst.length === 0) return undefined;
      const matchesAddress = addressMatcher(address, foldUrls);
      let mayYetPass = false;
      for (const each of lastFirst) {
        const { admit, filter, glob, onType } = each;
        if (!(onType ? type !== undefined && matchesGlob(glob, globSubject(type)) : matchesAddress(each))) continue;
        if (glob.size && bytes === undefined) mayYetPass ||= admit;
        else if (!glob.size || (bytes !== undefined && glob.size.above < bytes && bytes < glob.size.below)) {
          // With `-*.gif +*.gif*[<5]`, a picture has to be asked for before its size can save it.
          return mayYetPass && !admit ? undefined : { admit, filter };
        }
      }
      return undefined;
    },
  };
}
