import { type Folding, type SessionKey, siteOf } from '../../../app/rules/learned.ts';
import { pathFields } from '../../../app/rules/path-fields.ts';
import { partsOf, respell, withSingleSlashes } from '../../../app/rules/spelling.ts';
import type { Address } from '../../../app/rules/url-key.ts';
import type { Rules } from '../admit/rules.ts';

/** Why two addresses share a key. */
export type MergeCause =
  | { kind: 'rule'; rule: string; key: string }
  | { kind: 'session'; session: SessionKey; ids: string[] }
  | { kind: 'folding'; folding: Folding };

function valuesOf(url: Address, key: string): string[] {
  const inPath = pathFields(partsOf(url).path).filter((field) => field.key === key);
  return [...inPath.map(({ value }) => value), ...new URL(url).searchParams.getAll(key)];
}

function foldingBetween(first: Address, second: Address): Folding | undefined {
  const [a, b] = [partsOf(first), partsOf(second)];
  if (a.host !== b.host) return siteOf(a.host) === siteOf(b.host) ? 'www' : undefined;
  if (a.path !== b.path && withSingleSlashes(a.path) === withSingleSlashes(b.path)) return 'slashes';
  const [mine = [], theirs = []] = [a, b].map(({ query }) => respell(query).split('&').filter(Boolean));
  if (`${mine}` !== `${theirs}` && `${mine.toSorted()}` === `${theirs.toSorted()}`) return 'order';
  return a.scheme === b.scheme ? undefined : 'scheme';
}

/** Undefined where only spelling, a tracking key or the user's own host alias joins them. */
export function causeOfMerge({ keys, learned }: Rules, variant: Address, leader: Address): MergeCause | undefined {
  const [mine, theirs] = [keys.explain(variant), keys.explain(leader)];
  const differing = [...new Set([...mine.ignoredKeys, ...theirs.ignoredKeys])].filter(
    (key) => `${valuesOf(variant, key)}` !== `${valuesOf(leader, key)}`,
  );
  // Where several keys differ, none can be blamed alone.
  if (mine.rule && differing.length > 0 && (mine.strippedByRule || theirs.strippedByRule))
    return { kind: 'rule', rule: mine.rule, key: differing.join(', ') };
  const site = siteOf(partsOf(variant).host);
  const session = learned.sessionKeys.find((each) => each.site === site && differing.includes(each.key));
  if (session) {
    const ids = differing.flatMap((key) => [variant, leader].flatMap((url) => valuesOf(url, key)));
    return { kind: 'session', session, ids: ids.filter(({ length }) => length >= 4) };
  }
  const folding = foldingBetween(variant, leader);
  return folding && { kind: 'folding', folding };
}
