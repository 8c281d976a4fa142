import { respell } from './spelling.ts';

type Accepts = (character: string) => boolean;

type Piece =
  | { kind: 'text'; text: string }
  | { kind: 'any' }
  | { kind: 'run' | 'one'; accepts: Accepts }
  | { kind: 'query' }
  | { kind: 'end' };

/** A parsed pattern. It ignores case, so subjects are given in lower case. */
export interface Glob {
  pieces: Piece[];
  /** From `*[>N]` and `*[<N]`, in bytes. */
  size?: { above: number; below: number };
}

const inSegment: Accepts = (character) => character !== '/' && character !== '?';

const NAMED = new Map<string, Piece>([
  ['', { kind: 'end' }],
  ['file', { kind: 'run', accepts: inSegment }],
  ['name', { kind: 'run', accepts: inSegment }],
  ['path', { kind: 'run', accepts: (character) => character !== '?' }],
  ['param', { kind: 'query' }],
]);

const TOKEN = /\*\[((?:\\.|[^\]\\])*)\]|\*\(((?:\\.|[^)\\])*)\)|\*[[(]?|[^*]+/gs;
const SET_MEMBER = /\\(.)|([^,])-([^,])|([^,])/gs;
const SIZE = /^(?:[<>]\d+,?)+$/;
const LONGEST_PATTERN = 10_000;

/** The test for a set such as `a-z,0-9`, or what is wrong with it. */
function parseSet(set: string): Accepts | string {
  const ranges: [string, string][] = [];
  for (const [member, escaped, from, to, single] of set.matchAll(SET_MEMBER)) {
    const first = from ?? escaped ?? single ?? '';
    if (to !== undefined && to < first) return `the range ${member} runs backwards`;
    ranges.push([first, to ?? first]);
  }
  if (ranges.length === 0) return 'a set of characters is empty';
  const has: Accepts = (character) => ranges.some(([first, last]) => first <= character && character <= last);
  return (character) => has(character) || has(character.toUpperCase());
}

function parseSize(limits: string, size: Glob['size'] = { above: -1, below: Infinity }): Glob['size'] {
  for (const [, sign, kilobytes] of limits.matchAll(/([<>])(\d+)/g)) {
    size[sign === '<' ? 'below' : 'above'] = Number(kilobytes) * 1024;
  }
  return size;
}

/** Addresses hold international host names in Punycode, so patterns must too. */
function withAsciiHost(pattern: string): string {
  return pattern.replace(/^(?:[^/]*:\/\/)?[^/]*/, (host) =>
    host.replace(/[^./:]+/g, (label) =>
      /^[^*]*[^ -~][^*]*$/.test(label) ? (URL.parse(`http://${label}`)?.host ?? label) : label,
    ),
  );
}

/** The glob, or a sentence on what is wrong with it. */
export function parseGlob(pattern: string): Glob | string {
  if (pattern.length > LONGEST_PATTERN) return `a pattern may have ${LONGEST_PATTERN} characters at most`;
  const glob: Glob = { pieces: [] };
  const { pieces } = glob;
  for (const [token, run, one] of withAsciiHost(pattern).matchAll(TOKEN)) {
    const named = run === undefined ? undefined : NAMED.get(run.toLowerCase());
    const set = run ?? one;
    if (named) pieces.push(named);
    else if (run !== undefined && SIZE.test(run)) {
      glob.size = parseSize(run, glob.size);
      // Alone or after a folder, a size can only be meant for whatever is there.
      const last = pieces.at(-1);
      if (!last || (last.kind === 'text' && last.text.endsWith('/'))) pieces.push({ kind: 'any' });
    } else if (run !== undefined && /^[<>]\s*\d/.test(run)) {
      return `${token} is not a size: give whole kilobytes, as in *[>500]`;
    } else if (set !== undefined) {
      const accepts = parseSet(set);
      if (typeof accepts === 'string') return accepts;
      pieces.push({ kind: run === undefined ? 'one' : 'run', accepts });
    } else if (token === '*') pieces.push({ kind: 'any' });
    else if (token.startsWith('*')) return `${token} is never closed`;
    else pieces.push({ kind: 'text', text: globSubject(token) });
  }
  return glob;
}

/** Text as a glob wants to see it. */
export const globSubject = (text: string): string => respell(text).toLowerCase();

/** A pattern that matches just this part of an address. It has no `=`, at which a strip-query rule would split. */
export function globLiteral(text: string): string {
  // Addresses escape < and >, which leaves = as the only member of that range.
  return respell(text).replace(/[*=]/g, (character) => (character === '*' ? '*(*)' : '*(<->)'));
}

/** Where a match can stand after `piece`, given where it can stand before. Both lists ascend. */
function advance(piece: Piece, subject: string, starts: number[]): number[] {
  const ends: number[] = [];
  let reached = -1;
  const reach = (from: number, to: number): void => {
    for (let at = Math.max(from, reached + 1); at <= to; at++) ends.push(at);
    reached = to;
  };
  for (const start of starts) {
    if (start <= reached) continue;
    switch (piece.kind) {
      case 'text':
        if (subject.startsWith(piece.text, start)) ends.push(start + piece.text.length);
        break;
      case 'one':
        if (start < subject.length && piece.accepts(subject.charAt(start))) ends.push(start + 1);
        break;
      case 'end':
        if (start === subject.length) ends.push(start);
        break;
      case 'any':
        reach(start, subject.length);
        break;
      case 'query':
        reach(start, subject.charAt(start) === '?' ? subject.length : start);
        break;
      case 'run': {
        let end = start;
        while (end < subject.length && piece.accepts(subject.charAt(end))) end++;
        reach(start, end);
      }
    }
  }
  return ends;
}

/**
 * Whether the glob covers the whole subject, or all of it up to its query.
 * It never backtracks: each piece looks at each position once.
 */
export function matchesGlob({ pieces }: Glob, subject: string): boolean {
  for (const piece of pieces) if (piece.kind === 'text' && !subject.includes(piece.text)) return false;
  let positions = [0];
  for (const piece of pieces) {
    if (piece.kind === 'any' && piece === pieces.at(-1)) return true;
    positions = advance(piece, subject, positions);
    if (positions.length === 0) return false;
  }
  return positions.at(-1) === subject.length || positions.includes(subject.indexOf('?'));
}

/** The plain kind of pattern, where only `*` is special. `parts` is the pattern split at its stars. */
export function matchesWildcard(parts: readonly string[], text: string): boolean {
  const first = parts[0] ?? '';
  if (parts.length === 1) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (let index = 1; index < parts.length - 1; index++) {
    const part = parts[index] ?? '';
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  const last = parts.at(-1) ?? '';
  return text.length - last.length >= at && text.endsWith(last);
}
