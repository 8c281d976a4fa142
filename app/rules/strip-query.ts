import { type Glob, globLiteral, globSubject, matchesGlob, matchesWildcard, parseGlob } from './glob.ts';
import { SCHEME, withoutPort, wwwTwin } from './hosts.ts';
import { partsOf, percentDecoded } from './spelling.ts';

/** `[pattern=]key,key,...`. Without a pattern it covers every address. */
export interface StripRule {
  pattern: string | null;
  keys: string[];
}

export function parseStripRule(text: string): StripRule {
  const split = text.indexOf('=');
  const keys = text.slice(split + 1).split(',');
  return {
    pattern: split < 0 ? null : text.slice(0, split).trim(),
    keys: keys.map((key) => key.trim()).filter(Boolean),
  };
}

export function formatStripRule({ pattern, keys }: StripRule): string {
  return pattern === null && keys.length > 0 ? keys.join(',') : `${pattern ?? '*'}=${keys.join(',')}`;
}

function patternProblem(pattern: string): string | undefined {
  if (pattern === '') return 'the pattern before "=" is empty; leave out the "=" to cover every address';
  if (pattern.includes('?')) return 'a pattern cannot hold a query: it is matched against host and path only';
  if (pattern.startsWith('/')) return `a pattern starts with the host; for any host write *${pattern}`;
  const glob = parseGlob(pattern);
  if (typeof glob === 'string') return glob;
  return glob.size ? 'a size has no meaning in a strip-query pattern' : undefined;
}

function keyProblem(key: string): string | undefined {
  if (key.includes('=')) return `"${key}" holds a second "="; list keys without values`;
  if (/[\s&]/.test(key)) return `"${key}" is not one key; separate keys with commas`;
  if (key.includes('/')) return `"${key}" looks like a pattern; a rule reads pattern=key,key`;
  if (/^\?|#/.test(key)) return `"${key}" is not a key; leave out the "?" or "#"`;
  return undefined;
}

export function stripRuleProblem(text: string): string | undefined {
  const { pattern, keys } = parseStripRule(text);
  if (pattern === null && keys.length === 0) return 'a rule needs at least one key, such as sid';
  return (pattern === null ? undefined : patternProblem(pattern)) ?? keys.map(keyProblem).find(Boolean);
}

/** A decoded query key as a rule must spell it. */
export function keyInRule(key: string): string {
  return key.replace(/[\s,=&?#/%*]/g, (character) => (character === '*' ? '%2A' : encodeURIComponent(character)));
}

/** Makes the test of whether a decoded query key is one of `keys`. */
export function keyMatcher(keys: readonly string[]): (key: string) => boolean {
  const split = keys.map((key) => key.split('*').map(percentDecoded));
  const exact = new Set(split.filter((parts) => parts.length === 1).flat());
  const starred = split.filter((parts) => parts.length > 1);
  return (key) => exact.has(key) || starred.some((parts) => matchesWildcard(parts, key));
}

export interface CompiledRule extends StripRule {
  text: string;
  glob: Glob;
  /** The pattern has no path, so it may name a host. */
  bare: boolean;
  strips(key: string): boolean;
}

export function compileStripRule(text: string): CompiledRule {
  const rule = parseStripRule(text);
  const pattern = (rule.pattern ?? '*').replace(SCHEME, '');
  const glob = parseGlob(pattern);
  return {
    ...rule,
    text: text.trim(),
    // The editor hands over half-typed rules, which cover nothing.
    glob: typeof glob === 'string' ? { pieces: [] } : glob,
    bare: !pattern.includes('/'),
    strips: keyMatcher(rule.keys),
  };
}

function covers({ pattern, glob, bare }: CompiledRule, host: string, path: string): boolean {
  if (pattern === null) return true;
  const coversHost = (name: string): boolean =>
    matchesGlob(glob, name + path) || (bare && (matchesGlob(glob, name) || matchesGlob(glob, withoutPort(name))));
  return coversHost(host) || coversHost(wwwTwin(host));
}

/** The last rule that covers an address. */
export function winningRule(rules: readonly CompiledRule[], host: string, path: string): CompiledRule | undefined {
  if (rules.length === 0) return undefined;
  const hostSubject = globSubject(host);
  const pathSubject = globSubject(path);
  return rules.findLast((rule) => covers(rule, hostSubject, pathSubject));
}

/** Stands for a wildcard. No address holds it, so only a plain `*` can match it. */
const ANYTHING = '\0';

/** Whether `outer` is sure to cover every address that `inner` does. */
function includes(outer: CompiledRule, inner: CompiledRule): boolean {
  if (outer.pattern === null || outer.pattern.toLowerCase() === inner.pattern?.toLowerCase()) return true;
  if (outer.glob.pieces.some(({ kind }) => kind !== 'text' && kind !== 'any')) return false;
  const sample = inner.glob.pieces.map((piece) => (piece.kind === 'text' ? piece.text : ANYTHING)).join('');
  const slash = sample.indexOf('/');
  if (slash < 0) {
    const wild = sample.includes(ANYTHING);
    return wild && sample !== ANYTHING
      ? covers(outer, ANYTHING, `/${ANYTHING}`) || (outer.bare && matchesGlob(outer.glob, sample))
      : covers(outer, sample, `/${ANYTHING}`);
  }
  const host = sample.slice(0, slash);
  // A wildcard before the first slash can reach into the path, so that part is not sure to be the host.
  return host.includes(ANYTHING) ? matchesGlob(outer.glob, sample) : covers(outer, host, sample.slice(slash));
}

/** The indexes of the rules that can never win, because a later one covers all they do. */
export function deadRules(rules: readonly string[]): number[] {
  const compiled = rules.map(compileStripRule);
  return compiled.flatMap((rule, index) =>
    compiled.slice(index + 1).some((later) => includes(later, rule)) ? [index] : [],
  );
}

/**
 * Rules that also strip `key` at `address` and on its host. Since only one rule counts for an address,
 * the new one repeats the keys it takes over, and stands before narrower rules, which keep their say.
 * Patterns see folded hosts and paths, so `address` is best given as its URL key.
 */
export function ruleAdding(rules: readonly string[], address: string, key: string): string[] {
  const { host, path } = partsOf(address);
  const compiled = rules.map(compileStripRule);
  const winner = winningRule(compiled, host, path);
  if (winner?.strips(key)) return [...rules];

  const pattern = `${globLiteral(host)}/*`;
  const wholeHost = compileStripRule(`${pattern}=`);
  const base = compiled.findLast((rule) => includes(rule, wholeHost));
  const extended = (rule: StripRule | undefined, over: string | null): string =>
    formatStripRule({ pattern: over, keys: [...(rule?.keys ?? []), keyInRule(key)] });

  const result = [...rules];
  if (winner && winner !== base) result[compiled.indexOf(winner)] = extended(winner, winner.pattern);
  if (base?.strips(key)) return result;
  const at = base ? compiled.indexOf(base) : -1;
  if (base && includes(wholeHost, base)) result[at] = extended(base, base.pattern);
  else result.splice(at + 1, 0, extended(base, pattern));
  return result;
}

/**
 * Rules under which the pages at `address`, a URL key, are saved apart. A `key` that is known to matter leaves the rule
 * that names it. Without one, or where a wildcard covers it, a last rule keeps every key at this path.
 */
export function rulesKeepingApart(rules: readonly string[], address: string, key?: string): string[] {
  const { host, path } = partsOf(address);
  const winnerOf = (list: readonly string[]) => winningRule(list.map(compileStripRule), host, path);
  const winner = winnerOf(rules);
  if (winner && key !== undefined) {
    const keys = winner.keys.filter((other) => percentDecoded(other) !== key);
    const rest = keys.length > 0 ? [formatStripRule({ pattern: winner.pattern, keys })] : [];
    const narrowed = rules.flatMap((rule) => (rule === winner.text ? rest : rule));
    if (!winnerOf(narrowed)?.strips(key)) return narrowed;
  }
  // Doubled slashes must match whether or not they are folded.
  const exemption = `${globLiteral(host + path).replace(/\/{2,}/g, '/*[/]')}=`;
  return [...rules.filter((rule) => rule !== exemption), exemption];
}
